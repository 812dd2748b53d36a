"""`tooldeps check` reads its usual options without typer, and must read them as typer does."""

import inspect
import random
import subprocess
import sys

import typer

from tooldeps import build
from tooldeps.cli import checking, query

WORDS = ("get", "{}", "@f", "-", "", "--", "--said", "--graph", "--conversation", "--json", "--sa")


def test_what_is_read_without_typer_is_what_typer_reads(monkeypatch):
    signature, calls = inspect.signature(checking.run_check), []

    def in_full(*arguments, **options):
        bound = signature.bind(*arguments, **options)
        bound.apply_defaults()
        return {name: value or None for name, value in bound.arguments.items()}

    monkeypatch.setattr(checking, "run_check", lambda *a, **k: calls.append(in_full(*a, **k)) or 0)
    app = typer.Typer()
    app.command()(query.check_command)
    command, chance = typer.main.get_command(app), random.Random(15)
    lines = [chance.choices(WORDS, k=chance.randrange(7)) for _ in range(1500)]
    plain = [(words, options) for words in lines if (options := checking.plain_options(words))]
    assert len(plain) > 100
    for words, options in plain:
        command.main(list(words), standalone_mode=False)
        assert calls.pop() == in_full(**options), words


def test_a_plain_check_imports_no_slow_library(tmp_path):
    build([{"name": "get_note", "inputSchema": {"type": "object"}}], out=tmp_path / "output")
    probe = (
        "import sys; from tooldeps.cli.checking import run_check; run_check('get_note');"
        "print({'jsonschema', 'pydantic', 'typer'} & set(sys.modules))"
    )
    printed = subprocess.check_output([sys.executable, "-c", probe], cwd=tmp_path, text=True)
    assert printed.splitlines() == ["The call to get_note is fine.", "set()"]
