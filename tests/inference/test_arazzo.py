import json
import random
import socket

import pytest
import yaml

import tooldeps
from tooldeps.errors import TooldepsError
from tooldeps.results.values import walk

TEXT = {"type": "string"}
TOKEN = "$steps.first.outputs.token"


def spec(title="Depot"):
    """No name here hints at another, so only a workflow can link these operations."""
    fields = {"beta": TEXT, "lines": {"type": "array", "items": {"properties": {"gamma": TEXT}}}}
    body = {"type": "object", "properties": fields, "required": ["beta"]}
    parameters = [{"name": "alpha", "in": "query"}, {"name": "X-Delta", "in": "header"}]

    def post(name, schema):
        content = {"content": {"application/json": {"schema": schema}}}
        return {"post": {"operationId": name, "parameters": parameters, "requestBody": content}}

    return {
        "openapi": "3.1.0",
        "info": {"title": title},
        "paths": {
            "/one": {"get": {"operationId": "one", "summary": title}},
            "/two/x": post("two", body),
            "/three": post("three", {"type": "array"}),
        },
    }


def first(output="$response.body#/a/b", **fields):
    return {"stepId": "first", "operationId": "one", "outputs": {"token": output}} | fields


def second(**fields):
    return {"stepId": "second", "operationId": "two"} | fields


def alpha(value=TOKEN):
    return [{"name": "alpha", "in": "query", "value": value}]


def arazzo(*steps, others=(), sources=None, **fields):
    sources = sources or {"depot": "depot.yaml"}
    return {
        "arazzo": "1.0.1",
        "sourceDescriptions": [{"name": name, "url": url} for name, url in sources.items()],
        "workflows": [{"workflowId": "main", "steps": list(steps), **fields}, *others],
        "components": {"parameters": {"shared": alpha()[0]}},
    }


def stated(*sources):
    return {
        (link.producer, link.consumer, link.input_path or link.input, link.output_path)
        for link in tooldeps.build(list(sources)).links
        if link.reason.startswith("The workflow")
    }


def saved(folder, files):
    for name, document in files.items():
        (folder / name).parent.mkdir(exist_ok=True)
        (folder / name).write_text(yaml.safe_dump(document))
    return folder


@pytest.mark.parametrize(
    ("output", "value", "path"),
    [
        ("$response.body#/a/b", TOKEN, "$.a.b"),
        ("$response.body#/rows/0/k~1v", "{" + TOKEN + "}", "$.rows[*]['k/v']"),
        ("$response.body#/point/1", TOKEN, "$.point[1]"),
        ("$response.body", f"{TOKEN}#/0/b", "$[*].b"),
        ("$response.body.rows[0]", f"{TOKEN}.b", "$.rows[*].b"),
        ("$response.header.Location", TOKEN, None),
        ("$response.body#/a", "is:{" + TOKEN + "}", None),
        ({"context": "$response.body", "selector": "$.a", "type": "jsonpath"}, TOKEN, None),
    ],
)
def test_an_output_passed_as_a_parameter_is_a_link(output, value, path):
    document = arazzo(first(output), second(parameters=alpha(value)))
    assert stated(spec(), document) == {("one", "two", "alpha", path)}


@pytest.mark.parametrize("output", ["$statusCode", "$request.query.q", "$inputs.q", "text", 7])
def test_what_is_not_of_the_response_is_no_link(output):
    assert not stated(spec(), arazzo(first(output), second(parameters=alpha())))


@pytest.mark.parametrize(
    ("body", "place", "path"),
    [
        ({"payload": {"beta": TOKEN}}, "beta", "$.a.b"),
        ({"payload": {"lines": [{"gamma": TOKEN}]}}, "$.lines[*].gamma", "$.a.b"),
        ({"payload": {"lines": [TOKEN]}}, "lines", "$.a.b"),
        ({"payload": '{"beta": "{' + TOKEN + '}"}'}, "beta", "$.a.b"),
        ({"payload": '{"beta": {' + TOKEN + "}}"}, "beta", "$.a.b"),
        ({"payload": TOKEN}, "beta", "$.a.b.beta"),
        (
            {
                "payload": {"beta": f"{TOKEN}#/replaced"},
                "replacements": [{"target": "/beta", "value": TOKEN}],
            },
            "beta",
            "$.a.b",
        ),
    ],
)
def test_payloads_and_replacements(body, place, path):
    document = arazzo(first(), second(requestBody=body))
    assert stated(spec(), document) == {("one", "two", place, path)}


def test_a_body_with_no_fields_is_one_input():
    document = arazzo(first(), second(operationId="three", requestBody={"payload": [TOKEN]}))
    assert stated(spec(), document) == {("one", "three", "body", "$.a.b")}


def test_headers_match_in_any_case_and_credentials_stay_out(tmp_path, caplog):
    headers = {"x-delta": TOKEN, "Authorization": TOKEN, "X-Key": "hunter2-hunter2"}
    parameters = [{"name": name, "in": "header", "value": v} for name, v in headers.items()]
    document = arazzo(first(), second(parameters=parameters))
    assert stated(spec(), document) == {("one", "two", "X-Delta", "$.a.b")}
    assert not caplog.text
    tooldeps.build([spec(), document], out=tmp_path)
    assert not any("hunter2" in path.read_text() for path in tmp_path.iterdir())


def test_a_step_overrides_the_parameters_of_its_workflow_and_of_components():
    shared = {"reference": "$components.parameters.shared"}
    third = second(stepId="third", operationId="three", parameters=[shared | {"value": "fixed"}])
    document = arazzo(first(), second(), third, parameters=[shared])
    assert stated(spec(), document) == {("one", "two", "alpha", "$.a.b")}


def test_an_operation_by_its_path_and_an_output_of_a_later_step():
    path = "{$sourceDescriptions.depot.url}#/paths/~1two~1x/post"
    step = {"stepId": "second", "operationPath": path, "parameters": alpha()}
    assert stated(spec(), arazzo(step, first())) == {("one", "two", "alpha", "$.a.b")}


FINDING = {"workflowId": "finding", "steps": [first()], "outputs": {"found": TOKEN}}
USING = {"workflowId": "using", "steps": [second(parameters=alpha("$inputs.given"))]}


def test_values_pass_into_and_out_of_workflows_in_other_files(tmp_path):
    document = arazzo(
        {
            "stepId": "first",
            "workflowId": "$sourceDescriptions.parts.finding",
            "outputs": {"token": "$outputs.found"},
        },
        {"stepId": "use", "workflowId": "using", "parameters": [{"name": "given", "value": TOKEN}]},
        others=[USING],
        sources={"depot": "depot.yaml", "parts": "parts.yaml"},
    )
    files = {"depot.yaml": spec(), "main.yaml": document, "parts.yaml": arazzo(others=[FINDING])}
    assert stated(saved(tmp_path, files)) == {("one", "two", "alpha", "$.a.b")}


def test_the_outputs_of_a_workflow_that_is_depended_on():
    step = second(parameters=alpha("$workflows.finding.outputs.found"))
    assert stated(spec(), arazzo(step, others=[FINDING])) == {("one", "two", "alpha", "$.a.b")}


def test_source_descriptions_tell_namesakes_apart(tmp_path, caplog):
    document = arazzo(
        first(operationId="$sourceDescriptions.a.one"),
        second(operationId="$sourceDescriptions.b.two", parameters=alpha()),
        second(stepId="vague"),
        sources={"a": "../east/api.yaml", "b": "./../west/api.yaml"},
    )
    files = {"east/api.yaml": spec("East"), "west/api.yaml": spec("West"), "w/f.yaml": document}
    assert stated(saved(tmp_path, files)) == {("east:one", "west:two", "alpha", "$.a.b")}
    assert "step 'vague' calls 'two', which could be any of east:two, west:two" in caplog.text


def test_a_source_description_is_never_fetched():
    with socket.create_server(("127.0.0.1", 0)) as server:
        url = f"http://127.0.0.1:{server.getsockname()[1]}/depot.yaml"
        assert stated(spec(), arazzo(first(), second(parameters=alpha()), sources={"depot": url}))
        server.setblocking(False)
        with pytest.raises(BlockingIOError):
            server.accept()


def test_what_is_unknown_gets_a_warning_and_the_rest_is_read(caplog):
    document = arazzo(
        first(),
        second(parameters=[*alpha(), {"name": "alhpa", "in": "query", "value": TOKEN}]),
        second(stepId="slip", parameters=alpha("$steps.frist.outputs.token")),
        {"stepId": "lost", "operationId": "thre"},
        {"stepId": "astray", "workflowId": "nowhere"},
        {"stepId": "again", "workflowId": "main"},
    )
    assert stated(spec(), document) == {("one", "two", "alpha", "$.a.b")}
    assert "step 'lost' calls 'thre', which no source has. Did you mean 'three'?" in caplog.text
    assert "the workflow 'nowhere', which no source has" in caplog.text
    assert "'$steps.frist.outputs.token' is no output of a known step" in caplog.text
    assert "two has no input 'alhpa'. Did you mean 'alpha'?" in caplog.text


def test_a_workflow_alone_is_an_error_that_asks_for_the_catalogs():
    with pytest.raises(TooldepsError, match="Name the catalogs"):
        tooldeps.build([arazzo(first())])


def test_workflows_that_nest_too_deep_are_refused():
    chain = [
        {"workflowId": f"w{n}", "steps": [{"stepId": "s", "workflowId": f"w{n + 1}"}]}
        for n in range(40)
    ]
    with pytest.raises(TooldepsError, match="nest deeper than 32"):
        tooldeps.build([spec(), arazzo(others=chain)])


def test_workflows_that_multiply_are_refused(monkeypatch):
    monkeypatch.setattr("tooldeps.evidence.arazzo.MAX_WORK", 1000)
    chain = [
        {"workflowId": f"w{n}", "steps": [{"stepId": s, "workflowId": f"w{n + 1}"} for s in "ab"]}
        for n in range(12)
    ]
    with pytest.raises(TooldepsError, match="expand past 1,000"):
        tooldeps.build([spec(), arazzo(others=chain)])


def test_why_shows_the_workflow_from_saved_artifacts(tmp_path):
    tooldeps.build([spec(), arazzo(first(), second(parameters=alpha()))], out=tmp_path)
    explanation = tooldeps.why(tmp_path, "two", "alpha")
    assert explanation.current
    assert "The workflow main passes $.a.b" in json.dumps(explanation.to_dict())


def test_a_value_of_the_wrong_type_anywhere_spares_the_catalog():
    body = {"payload": {"beta": TOKEN}, "replacements": [{"target": "/lines/-", "value": TOKEN}]}
    whole = arazzo(first(), second(parameters=alpha(), requestBody=body), others=[FINDING])
    chance = random.Random(10)
    for location, _ in list(walk(whole))[2:]:
        document = owner = json.loads(json.dumps(whole))
        for key in location[:-1]:
            owner = owner[key]
        owner[location[-1]] = chance.choice([None, 3, "$", "{$", [], [[]], {}, {"a": None}, True])
        assert set(tooldeps.build([spec(), document]).nodes) == {"one", "two", "three"}
