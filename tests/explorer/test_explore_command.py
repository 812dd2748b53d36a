import os
import shlex
import sys

import pytest

from support.explorer import shop
from tooldeps.graph.write import write_graph

DESCRIPTION = "Gives the money back."


@pytest.fixture
def built(tmp_path):
    write_graph(shop(), tmp_path / "output")
    return tmp_path / "output"


@pytest.fixture
def stand_in_browser(tmp_path):
    """The environment for a browser that only notes its address, and the file of that note."""
    note = tmp_path / "opened.txt"
    script = tmp_path / "browser.py"
    script.write_text(f"import sys\nopen({str(note)!r}, 'w').write(sys.argv[1])\n")
    return {"BROWSER": f"{shlex.join([sys.executable, str(script)])} %s"}, note


def test_it_writes_the_page_beside_the_graph_and_opens_it(cli, built, stand_in_browser):
    env, note = stand_in_browser
    assert cli("explore", env=env).returncode == 0
    assert note.read_text() == (built / "explorer.html").resolve().as_uri()
    assert DESCRIPTION in (built / "explorer.html").read_text("utf-8")


def test_out_only_writes(cli, built, tmp_path, stand_in_browser):
    env, note = stand_in_browser
    result = cli("explore", "--graph", built, "--out", "site/index.html", env=env)
    assert (result.returncode, note.exists()) == (0, False)
    assert [path.name for path in (tmp_path / "site").iterdir()] == ["index.html"]
    assert "10 tools" in result.stdout


@pytest.mark.skipif(sys.platform != "linux", reason="other systems always have a browser")
def test_with_no_browser_it_prints_the_address(cli, built):
    bare = dict.fromkeys(["BROWSER", "DISPLAY", "WAYLAND_DISPLAY", "TERM"], "")
    result = cli("explore", env=bare)
    assert result.returncode == 0
    assert (built / "explorer.html").resolve().as_uri() in result.stdout


def test_descriptions_can_be_left_out(cli, built, tmp_path):
    cli("explore", "--out", "asked.html", "--no-descriptions")
    (built / "tools.json").unlink()
    assert "tools.json" in cli("explore", "--out", "absent.html").stdout
    page = (tmp_path / "asked.html").read_text("utf-8")
    assert DESCRIPTION not in page
    assert page == (tmp_path / "absent.html").read_text("utf-8")


def test_the_same_graph_gives_the_same_bytes(cli, built, tmp_path):
    for seed in "12":
        cli("explore", "--out", f"{seed}.html", env={"PYTHONHASHSEED": seed})
    assert (tmp_path / "1.html").read_bytes() == (tmp_path / "2.html").read_bytes()


def test_a_missing_graph_says_what_to_run(cli):
    result = cli("explore", "--out", "page.html")
    assert result.returncode == 2
    assert "tooldeps build" in result.stderr


@pytest.mark.parametrize("target", ["output/graph.json", "output", "output/graph.json/page.html"])
def test_a_wrong_target_is_refused_and_nothing_is_lost(cli, built, target):
    before = {path: path.read_bytes() for path in built.iterdir()}
    result = cli("explore", "--out", target)
    assert result.returncode == 2
    assert target in result.stderr.replace(os.sep, "/")
    assert {path: path.read_bytes() for path in built.iterdir()} == before
