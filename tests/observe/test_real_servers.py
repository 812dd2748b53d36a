import json
import shlex
import sys
from pathlib import Path

import tooldeps
from support import studio_server
from support.kinto import AUTHORIZATION, running_kinto
from tooldeps.schemas.paths import select


def test_on_kinto_the_observed_paths_lead_to_a_record_and_nothing_changes(cli, tmp_path):
    with running_kinto(tmp_path) as kinto:
        bucket = kinto.add("/buckets", title="Private shop")["id"]
        collection = kinto.add(f"/buckets/{bucket}/collections", title="Private orders")["id"]
        records = f"/buckets/{bucket}/collections/{collection}/records"
        record = kinto.add(records, title="Private lamp")
        kinto.add("/buckets", title="Listed first, and empty")
        lists = ["/buckets", f"/buckets/{bucket}/collections", records]
        before = [kinto.data(each) for each in lists]
        command = ["observe", kinto.spec, "--live", "--base-url", kinto.base_url, "--rate", 1000]
        done = cli(*command, "--header", "Authorization: ${KEY}", env={"KEY": AUTHORIZATION})
        assert done.returncode == 0, done.stderr
        assert [kinto.data(each) for each in lists] == before
        page = kinto.http.get(records).json()

    text = (tmp_path / "observed.json").read_text()
    private = [bucket, collection, record["id"], "Private", AUTHORIZATION.split()[1]]
    assert not [each for each in private if each in text]
    graph = tooldeps.build(kinto.spec, observed=tmp_path / "observed.json")
    slugs = {node.operation: slug for slug, node in graph.nodes.items()}
    for method in ("GET", "DELETE"):
        slug = slugs[method + " /buckets/{bucket_id}/collections/{collection_id}/records/{id}"]
        steps = tooldeps.needs(graph, slug).steps
        assert all(link.output_path for step in steps for link in step.links)
        (link,) = (each for each in steps[-1].links if each.input == "id")
        assert [value for _, value in select(link.output_path, page)] == [record["id"]]
        assert link.observed == (method == "GET")


def test_an_mcp_server_that_declares_no_outputs_gets_its_paths(cli, tmp_path):
    log = tmp_path / "calls.txt"
    source = "mcp:studio=" + shlex.join([sys.executable, studio_server.__file__, str(log)])
    done = cli("observe", source, "--live", "--rate", 1000, "--json")
    assert done.returncode == 0, done.stderr
    reads = {"list_kilns", "list_firings", "get_firing", "glazes list", "glazes get"}
    assert set(Path(log).read_text().splitlines()) == reads
    assert json.loads(done.stdout)["calls"] == len(log.read_text().splitlines())

    graph = tooldeps.build(source, observed=tmp_path / "observed.json")
    assert not any(tool.output_schema for tool in graph.tools.values())

    def first(slug, **call):
        link = tooldeps.needs(graph, slug, with_arguments=call).steps[-1].links[0]
        return link.producer, link.output_path

    assert first("list_firings") == ("list_kilns", "$.kilns[*].id")
    assert first("get_firing") == first("cancel_firing") == ("list_firings", "$.firings[*].id")
    assert graph.links_into("get_firing")[0].observed
    for action in ("get", "delete"):
        assert first("glazes", action=action) == ("glazes", "$.items[*].code")
