import subprocess
import sys
from pathlib import Path

import pytest

from tooldeps.config import Config, load_config
from tooldeps.errors import TooldepsError

FULL = """
sources = ["tools.json", "composio:github", "mcp:npx server", "-"]
rules = "rules"
out = "built"
model = "openai/small"
tools = "used.txt"

[versions]
github = "20260403_00"

[lint]
ignore = ["no-producer:get_*"]
providers = []
"""


@pytest.fixture(autouse=True)
def in_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


def test_no_config_gives_the_defaults():
    assert load_config() == Config()


def test_no_config_imports_no_parser():
    probe = (
        "import sys; from tooldeps.config import load_config; load_config();"
        "print({'tomllib', 'chardet', 'pydantic', 'rapidfuzz'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", probe], text=True) == "set()\n"


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16"])
@pytest.mark.parametrize(("text", "newline"), [(FULL, "\r"), (f"```toml{FULL}```", "\r\n")])
def test_every_setting_is_read_however_the_file_was_saved(encoding, text, newline):
    Path("tooldeps.toml").write_text(text, encoding=encoding, newline=newline)
    assert load_config() == Config(
        sources=("tools.json", "composio:github", "mcp:npx server", "-"),
        versions={"github": "20260403_00"},
        rules=(Path("rules"),),
        out=Path("built"),
        model="openai/small",
        tools=Path("used.txt"),
        lint_ignore=("no-producer:get_*",),
        lint_providers=(),
        path=Path("tooldeps.toml"),
    )


def test_paths_are_relative_to_the_config_from_anywhere_in_the_repository(tmp_path, monkeypatch):
    Path(".git").mkdir()
    Path("tooldeps.toml").write_text('sources = ["specs/api.yaml", "google:gmail"]')
    Path("src/deep").mkdir(parents=True)
    monkeypatch.chdir("src/deep")
    config = load_config()
    assert Path(config.sources[0]).resolve() == tmp_path / "specs/api.yaml"
    assert config.sources[1] == "google:gmail"
    assert config.out.resolve() == tmp_path / "output"


@pytest.mark.parametrize("repository", [True, False])
def test_a_config_outside_the_project_is_not_picked_up(repository, monkeypatch):
    Path("tooldeps.toml").write_text('sources = ["mcp:some-command"]')
    Path("project/.git" if repository else "project").mkdir(parents=True)
    monkeypatch.chdir("project")
    assert load_config() == Config()


def test_pyproject_is_read_unless_there_is_a_tooldeps_toml():
    Path("pyproject.toml").write_text('[project]\nname = "x"\n[tool.tooldeps]\nout = "a"')
    assert load_config().out == Path("a")
    Path("tooldeps.toml").write_text('[tool.tooldeps]\nout = "b"')
    assert load_config().out == Path("b")


@pytest.mark.parametrize("text", ["not [ toml", '[project]\ndependencies = ["tooldeps"]'])
def test_a_pyproject_without_our_table_is_left_alone(text):
    Path("pyproject.toml").write_text(text)
    assert load_config() == Config()


def test_the_environment_can_name_the_file(monkeypatch):
    monkeypatch.setenv("TOOLDEPS_CONFIG", "ci/other.toml")
    with pytest.raises(TooldepsError, match=r"other\.toml: cannot read"):
        load_config()
    Path("ci").mkdir()
    Path("ci/other.toml").write_text('out = "graph"')
    assert load_config().out == Path("ci/graph")


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ('source = ["a"]', "unknown key 'source'. Did you mean 'sources'?"),
        ('output = "a"', "Did you mean 'out'?"),
        ('llm = "a"', "Did you mean 'model'?"),
        ("zzz = 1\nrule = 2", "Also, unknown key 'rule'"),
        ("[lint]\nignored = []", "lint: unknown key 'ignored'. Did you mean 'ignore'?"),
        ("sources = [1]", "sources[0]: must be a quoted"),
        ('out = ""', "out: must be a quoted, non-empty string"),
        ("[versions]\ngithub = 20260403_00", "versions.github: must be a quoted"),
        ('[versions]\nsources = ["a"]', "Move it above that heading"),
        ('[versions]\nout = "a"', "Move it above that heading"),
        ("lint = 3", "lint: expected keys and their values"),
        ("format-version = 2\nfuture = 1", "Upgrade tooldeps"),
        ('out = "a"\nsources = [', "not valid TOML"),
        ("a = " + "[" * 5000, "nested too deeply"),
    ],
    ids=lambda value: value[:24],
)
def test_a_mistake_names_the_file_and_the_cause(text, message):
    Path("tooldeps.toml").write_text(text)
    with pytest.raises(TooldepsError, match=r"^tooldeps\.toml: ") as raised:
        load_config()
    assert message in str(raised.value)


def test_a_bare_build_follows_the_config(cli):
    Path("tools.json").write_text('[{"name": "list_notes", "inputSchema": {"type": "object"}}]')
    Path("tooldeps.toml").write_text('sources = ["tools.json"]\nout = "built"')
    assert cli("build").returncode == 0
    assert "list_notes" in cli("export", "--format", "dot").stdout
    assert Path("built/graph.json").is_file()
