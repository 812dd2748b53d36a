"""A program that was written against a release still finds all that it uses."""

import pytest

from released import surface
from released.releases import command, read_json


def test_python_names_members_and_parameters_remain(release, tmp_path):
    today = surface.python_surface(release, tmp_path / "runs")
    assert surface.breaks(read_json(release / "surface/python.json"), today) == []


def test_commands_arguments_and_flags_remain(release):
    today = surface.command_surface()
    assert surface.breaks(read_json(release / "surface/commands.json"), today) == []


def test_the_mcp_servers_tools_remain(release):
    today = surface.mcp_surface(release)
    assert surface.breaks(read_json(release / "surface/mcp.json"), today) == []


@pytest.mark.parametrize(
    ("line", "formats"),
    [
        ("export --graph ../written/artifacts", "openai openai-strict anthropic mcp"),
        ("export --graph ../written/artifacts", "graphml dot mermaid"),
        ("diff ../written/artifacts ../written/described", "text markdown"),
        ("plan --load plan.json --source python:depot", "text json mermaid dot html"),
    ],
)
def test_formats_remain(release, line, formats):
    for name in formats.split():
        status, printed = command(*line.split(), "--format", name)
        assert (status, bool(printed)) == (0, True), name


def released(a, b=1, *, c=()): ...


async def awaited(a, b=1, *, c=()): ...


@pytest.mark.parametrize(
    ("today", "faults"),
    [
        (released, []),
        (lambda a=0, b=1, c=(), *rest, d=None, **more: None, []),
        (lambda a, b=1: None, ["c can no longer be passed as it was"]),
        (lambda a, *, b=1, c=(): None, ["b can no longer be passed as it was"]),
        (lambda a, /, b=1, *, c=(): None, ["a can no longer", "a is new and required"]),
        (lambda a, d=0, b=1, *, c=(): None, ["b can no longer be passed as it was"]),
        (lambda a, b, *, c=(): None, ["b is now required"]),
        (lambda a, b=2, *, c=(): None, ["b has a new default, 2"]),
        (lambda a, b=1, *, c=(), d: None, ["d is new and required"]),
        (awaited, ["has changed between sync and async"]),
    ],
)
def test_a_break_is_told_from_an_addition(today, faults):
    found = surface.breaks({"f": surface.signature(released)}, {"f": surface.signature(today)})
    assert len(found) == len(faults)
    assert all(fault in line for fault, line in zip(faults, found, strict=True))
