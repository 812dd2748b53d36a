import datetime
import enum
import functools
import logging
import socket
import sys
import textwrap
from collections.abc import Callable, Iterator
from dataclasses import dataclass
from typing import Annotated, Literal, NotRequired, TypedDict, Unpack

import jsonschema
import pytest
from pydantic import BaseModel, Field

from tooldeps.errors import TooldepsError
from tooldeps.sources import load_catalog
from tooldeps.sources.python.find import find_functions, function_tool
from tooldeps.sources.python.signature import Signature


class Colour(enum.Enum):
    RED = "red"
    BLUE = "blue"


class Address(TypedDict):
    street: str
    floor: NotRequired[int]


@dataclass
class Person:
    """Someone on file.

    Attributes:
        name: Their full name.
    """

    name: str
    address: Address


class Team(BaseModel):
    colours: list[Colour]
    parent: "Team | None" = None


class Desk:
    def __init__(self):
        self.opened = []

    def open_ticket(self, title: str) -> int:
        """Open a ticket."""
        self.opened.append(title)
        return len(self.opened)

    @classmethod
    def named(cls, name: str): ...

    @staticmethod
    def version(short: bool = False): ...

    @property
    def broken(self):
        raise AssertionError("a property must not run")

    @functools.cached_property
    def also_broken(self):
        raise AssertionError("a property must not run")

    def _private(self): ...


def tool_of(function):
    return function_tool("f", function)


def accepts(tool, arguments):
    return jsonschema.Draft202012Validator(tool.standalone(tool.input_schema)).is_valid(arguments)


def test_defaults_enums_literals_and_unions():
    def paint(colour: Colour, finish: Literal["matt", "gloss"] = "matt", coats: int | str = 1): ...

    tool = tool_of(paint)
    assert tool.required == ["colour"]
    assert tool.inputs == {
        "colour": {"enum": ["red", "blue"], "type": "string"},
        "finish": {"enum": ["matt", "gloss"], "type": "string", "default": "matt"},
        "coats": {"anyOf": [{"type": "integer"}, {"type": "string"}], "default": 1},
    }
    assert not tool.definitions


def test_item_types_and_limits_in_each_spelling():
    def tag(
        a: Annotated[list[int], Field(min_length=1, max_length=3)],
        b: Annotated[list[Colour], "The colours."],
        c: list[str] = Field(min_length=2, description="Two or more."),  # noqa: B008
        d: Annotated[list[str], Field(max_length=1)] = None,  # noqa: RUF013
    ): ...

    tool = tool_of(tag)
    array = {"type": "array", "items": {"type": "integer"}, "minItems": 1, "maxItems": 3}
    assert tool.inputs["a"] == array
    assert tool.inputs["b"]["description"] == "The colours."
    assert tool.inputs["b"]["items"]["enum"] == ["red", "blue"]
    assert (tool.inputs["c"]["minItems"], tool.inputs["c"]["description"]) == (2, "Two or more.")
    assert tool.required == ["a", "b", "c"]
    valid = {"a": [1], "b": [], "c": ["x", "y"]}
    assert accepts(tool, {**valid, "d": None})
    assert not accepts(tool, {**valid, "d": ["x", "y"]})


def test_nested_and_recursive_models_dataclasses_and_typed_dicts():
    def save(team: Team, members: list[Person]) -> Person: ...

    tool = tool_of(save)
    ada = {"name": "Ada", "address": {"street": "Mill Lane"}}
    team = {"colours": [], "parent": {"colours": ["red"]}}
    assert accepts(tool, {"team": team, "members": [ada]})
    assert not accepts(tool, {"team": {**team, "parent": {"colours": ["pink"]}}, "members": []})
    assert not accepts(tool, {"team": team, "members": [{**ada, "address": {"floor": 1}}]})
    assert list(tool.output_schema["properties"]) == ["name", "address"]
    assert tool.definitions["Person"]["description"] == "Someone on file."
    assert tool.definitions["Person"]["properties"]["name"]["description"] == "Their full name."


DOCSTRINGS = {
    "google": """Move a file
        to a folder.

        Args:
            path (str): What to
                move.

        Returns:
            The new path.
        """,
    "numpy": """Move a file
        to a folder.

        Parameters
        ----------
        path : str
            What to
            move.

        Returns
        -------
        str
            The new path.
        """,
    "sphinx": """Move a file
        to a folder.

        :param path: What to
            move.
        :type path: str
        :returns: The new path.
        """,
}


@pytest.mark.parametrize("style", DOCSTRINGS)
def test_docstring_styles(style):
    def move(path) -> str: ...

    move.__doc__ = DOCSTRINGS[style]
    tool = tool_of(move)
    assert tool.description == "Move a file to a folder."
    assert tool.inputs["path"] == {"type": "string", "description": "What to move."}
    assert tool.output_schema == {"type": "string", "description": "The new path."}


def test_an_undocumented_function_converts_and_claims_no_type():
    tool = tool_of(lambda a, b=2: None)
    assert (tool.description, tool.output_schema) == ("", None)
    assert tool.inputs == {"a": {}, "b": {"default": 2}}


@pytest.mark.parametrize(
    "hint",
    [socket.socket, Callable[[], int], str | Callable, list[socket.socket], type[int], "Missing"],
    ids=str,
)
def test_a_type_with_no_schema_names_its_parameter(hint):
    def connect(fine: int, wrong): ...

    connect.__annotations__["wrong"] = hint
    with pytest.raises(TooldepsError, match=r"^f: parameter 'wrong' of type .* cannot be expr"):
        tool_of(connect)


def test_a_return_type_with_no_schema_is_only_logged(caplog, capsys):
    def connect() -> socket.socket: ...

    with caplog.at_level(logging.DEBUG, "tooldeps"):
        assert tool_of(connect).output_schema is None
    assert "no output schema" in caplog.text
    assert capsys.readouterr() == ("", "")


def test_async_functions_and_generators_declare_what_they_give():
    async def count() -> int: ...
    def numbers() -> Iterator[int]: ...

    assert tool_of(count).output_schema == {"type": "integer"}
    assert tool_of(numbers).output_schema == {"type": "array", "items": {"type": "integer"}}


@pytest.mark.parametrize("target", [Desk, Desk()], ids=["unbound", "bound"])
def test_methods_lose_their_receiver(target):
    inputs = {name: list(tool_of(f).inputs) for name, f in find_functions(target).items()}
    assert inputs == {"named": ["name"], "open_ticket": ["title"], "version": ["short"]}


@pytest.mark.parametrize(
    ("cls", "required"), [(Person, ["name", "address"]), (Team, ["colours"])], ids=str
)
def test_a_class_with_no_methods_stands_for_its_constructor(cls, required):
    assert find_functions(cls) == {cls.__name__: cls}
    assert tool_of(cls).required == required


def test_what_a_partial_fixes_stays_out_of_the_schema():
    def search(query: str, *, key: str):
        """Search."""
        return query, key

    function = functools.partial(search, key="secret")
    assert tool_of(function).inputs == {"query": {"type": "string"}}
    assert tool_of(function).description == "Search."
    assert Signature("f", function).bind({"query": "q"})() == ("q", "secret")


def test_json_arguments_become_the_functions_own_types():
    sentinel = []

    def book(day: datetime.date, /, json: Person, *rest: Colour, _to=sentinel, **extra: int):
        return day, json, rest, _to, extra

    tool = tool_of(book)
    assert tool.required == ["day", "json"]
    assert tool.input_schema["additionalProperties"] == {"type": "integer"}
    ada = {"name": "Ada", "address": {"street": "Mill Lane"}}
    arguments = {"day": "2026-01-02", "json": ada, "rest": ["red"], "seats": "2"}
    result = Signature("book", book).bind(arguments)()
    assert result == (datetime.date(2026, 1, 2), Person(**ada), (Colour.RED,), [], {"seats": 2})
    assert result[3] is sentinel


class Flat(Address):
    door: Colour


def test_unpacked_keywords_are_the_keys_of_an_inherited_typed_dict():
    def deliver(**to: Unpack[Flat]):
        """Args:
        door: Its colour.
        """
        return to

    tool = tool_of(deliver)
    assert (list(tool.inputs), tool.required) == (["street", "floor", "door"], ["street", "door"])
    assert tool.inputs["door"]["description"] == "Its colour."
    call = Signature("deliver", deliver).bind({"street": "Mill Lane", "door": "red"})
    assert call() == {"street": "Mill Lane", "door": Colour.RED}


class Shelf:
    class Side(enum.Enum):
        LEFT = "left"

    def take(this, side: "Side", titles):  # noqa: N805
        """:param list[str] titles: What to take."""


def test_a_method_may_use_its_classs_own_types_and_any_name_for_self():
    inputs = tool_of(Shelf.take).inputs
    assert (list(inputs), inputs["side"]["enum"]) == (["side", "titles"], ["left"])
    assert inputs["titles"]["items"] == {"type": "string"}


def test_two_functions_of_one_name_are_refused():
    with pytest.raises(TooldepsError, match="Two functions are named 'open_ticket'"):
        find_functions(Desk(), Desk())


@pytest.fixture
def write_module(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))
    before = set(sys.modules)

    def write(name, text):
        (tmp_path / name).parent.mkdir(exist_ok=True)
        (tmp_path / name).write_text(textwrap.dedent(text))

    yield write
    for name in set(sys.modules) - before:
        if name.startswith("made"):
            del sys.modules[name]


def test_a_module_gives_its_own_public_functions_and_sets_a_bad_one_aside(write_module, capsys):
    write_module(
        "made.py",
        """
        from __future__ import annotations
        import functools, socket
        from os.path import join
        print("noise")
        class Ignored: ...
        @functools.cache
        def cached(n: list[int]) -> int: ...
        def bad(link: socket.socket): ...
        def peek(): ...
        peek.read_only = True
        def _private(): ...
        """,
    )
    catalog = load_catalog(["python:made"])
    assert [(tool.slug, tool.toolkit, tool.read_only) for tool in catalog.tools] == [
        ("cached", "made", None),
        ("peek", "made", True),
    ]
    assert catalog.tools[0].inputs["n"]["items"] == {"type": "integer"}
    assert [(each.name, "'link'" in each.reason) for each in catalog.set_aside] == [("bad", True)]
    assert capsys.readouterr().out == ""


@pytest.mark.parametrize("spec", ["made.api:Api.get", "made/api.py:Api.get", "made/api.py:api"])
def test_a_name_inside_a_module_or_a_file(write_module, spec):
    write_module("made/__init__.py", "Key = int")
    write_module(
        "made/api.py", "from . import Key\nclass Api:\n def get(self, key: Key): ...\napi = Api()"
    )
    assert [tool.inputs for tool in load_catalog([f"python:{spec}"]).tools] == [
        {"key": {"type": "integer"}}
    ]


@pytest.mark.parametrize(
    ("text", "spec", "message"),
    [
        ("", "made_not", "made_not: cannot import: ModuleNotFoundError"),
        ("", "made_not.py", "made_not.py: no such file"),
        ("", "", "is not a module"),
        ("", "made", "made has no public functions"),
        ("def (", "made", r"cannot import: SyntaxError: .*line 1"),
        ("raise SystemExit(3)", "made", "cannot import: SystemExit"),
        ("def find(): ...", "made:fnid", "there is no 'fnid'. Did you mean 'find'"),
        ("LIMIT = 3", "made:LIMIT", "has no public functions"),
    ],
)
def test_a_bad_target_gets_a_clear_error(write_module, text, spec, message):
    write_module("made.py", text)
    with pytest.raises(TooldepsError, match=message):
        load_catalog([f"python:{spec}"])
