"""The three examples of docs/architecture.md work together, wired in as the page says."""

import json
import re
import subprocess
import sys
from pathlib import Path

ROOT = Path(__file__).resolve().parents[2]
PAGE = (ROOT / "docs" / "architecture.md").read_text(encoding="utf-8")
WIRED = """
import tooldeps.invokers, tooldeps.inference, tooldeps.sources
for package in (tooldeps.invokers, tooldeps.inference, tooldeps.sources):
    package.__path__.append(package.__name__.partition(".")[2])

from tooldeps.sources import table
table.FORMATS += ("recipes",)
from tooldeps.inference import echoes, matchers
matchers.MATCHERS += (echoes.echo_evidence,)
from tooldeps.invokers import recipes, router
router.ROUTES["recipes"] = recipes.route

from tooldeps.cli import main
main()
"""


def test_a_new_source_matcher_and_invoker(tmp_path):
    for name, code in re.findall(r"```python\n# (\S+)\n(.*?)```", PAGE, re.DOTALL):
        (tmp_path / name).parent.mkdir()
        (tmp_path / name).write_text(code)
    book = {"recipes": {"dough": {}, "bake": {"properties": {"dough": {"type": "string"}}}}}
    (tmp_path / "book.json").write_text(json.dumps(book))

    def tooldeps(*arguments):
        command = [sys.executable, "-c", WIRED, *arguments]
        return subprocess.check_output(command, cwd=tmp_path, text=True)

    tooldeps("build", "book.json")
    assert "It is named after this tool." in (tmp_path / "output" / "graph.json").read_text()
    run = json.loads(tooldeps("run", "--tool", "dough", "--yes", "--json"))
    assert run["steps"][0]["result"] == {"cooked": "dough", "from": {}}


def test_the_paths_that_it_names_exist():
    paths = set(re.findall(r"`([\w/]+(?:/|\.py))`", PAGE)) - {"pipeline/tooldeps/", "rules/"}
    assert paths
    assert [path for path in paths if not (ROOT / "pipeline" / "tooldeps" / path).exists()] == []
