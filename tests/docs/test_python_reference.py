"""docs/python.md names the whole public surface, with today's parameters."""

import ast
import inspect
import re

import tooldeps
from support.manual import ROOT, code_spans

SPANS = code_spans(ROOT / "docs" / "python.md")
WORDS = set(re.findall(r"\w+", " ".join(SPANS)))


def test_every_public_name_is_there():
    assert sorted(set(tooldeps.__all__) - WORDS) == []


def test_every_adapter_is_there():
    modules = list((ROOT / "pipeline" / "tooldeps" / "adapters").glob("[a-z]*.py"))
    assert modules
    for module in modules:  # read as text, since importing a framework takes seconds
        names = ast.literal_eval(re.search(r"^__all__ = (.*)", module.read_text(), re.M)[1])
        assert {module.stem, *names} <= WORDS


def test_every_function_is_shown_with_its_parameters():
    shown = {span.partition("(")[0] for span in SPANS if "(" in span}
    for name in tooldeps.__all__:
        value = getattr(tooldeps, name)
        if inspect.isfunction(value) or name in shown:
            bare = [
                each.replace(annotation=each.empty, default=each.empty)
                for each in inspect.signature(value).parameters.values()
            ]
            assert f"{name}{inspect.Signature(bare)}" in SPANS
