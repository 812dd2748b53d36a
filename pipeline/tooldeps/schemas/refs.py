"""Following `$ref`s inside a document and into the files beside it, and never anywhere else."""

import os
import re
from functools import lru_cache, partial
from pathlib import Path
from typing import Any, NamedTuple
from urllib.parse import unquote, urljoin

from tooldeps.catalog import REF_PREFIX, Schema
from tooldeps.errors import BrokenToolError, TooldepsError
from tooldeps.schemas.dialects import clean_schema
from tooldeps.storage.files import read_text
from tooldeps.storage.parse import parse_documents
from tooldeps.support.grouping import claim_name
from tooldeps.support.limits import MAX_REF_CHAIN, MAX_REF_FILES
from tooldeps.support.loose import as_dict, as_text

_URL = re.compile(r"[A-Za-z][A-Za-z0-9+.-]*:|//")
_NEEDS_ESCAPING = re.compile(r"[/~%#\s]")
_HOMES = (("components", "schemas"), ("$defs",), ("definitions",), ("schemas",))
_STRUCTURAL = frozenset({"properties", "components", "content", "schema", "paths"})


class UnresolvedError(BrokenToolError):
    """A reference leads nowhere, or to a place that is out of bounds."""


class RefTarget(NamedTuple):
    """Where a value sits. The file is relative to the document's folder, and empty for itself."""

    file: str
    pointer: tuple[str, ...]
    anchor: str = ""  # the `$anchor` or `$id` that the pointer starts from


class Document:
    """One parsed document, with the files that it refers to."""

    def __init__(self, root: Any, path: Path | None = None) -> None:
        self.root = root
        self.referred_files: set[Path] = set()
        self._path = path
        self._files: dict[str, Any] = {"": root}
        self._faults: dict[str, str] = {}
        self._anchors: dict[str, dict[str, Any]] = {}

    def locate(self, reference: str, file: str) -> RefTarget:
        """The place that a reference, written in `file`, points at."""
        address, _, fragment = reference.partition("#")
        if address and address in self._anchors_of(file):
            return RefTarget(file, split_pointer(fragment), address)
        if (beside := self._beside_itself(address, file)) is not None:
            file = beside
        elif _URL.match(address):
            file = address
        elif address:
            relative = Path(file).parent / unquote(address).replace("\\", "/")
            file = Path(os.path.normpath(relative)).as_posix()
        if self._path and file == self._path.name:
            file = ""
        if fragment and "/" not in fragment:
            return RefTarget(file, (), fragment)
        return RefTarget(file, split_pointer(fragment))

    def _beside_itself(self, address: str, file: str) -> str | None:
        """The file for an address at or beside the one that OpenAPI's `$self` gives the root."""
        own = as_text(as_dict(self.root).get("$self"))
        if not (own and address):
            return None
        try:
            whole, folder = urljoin(urljoin(own, file), address), urljoin(own, ".")
        except ValueError:
            return None
        if whole == own:
            return ""
        is_below = _URL.match(address) and _URL.match(folder) and whole.startswith(folder)
        return unquote(whole.removeprefix(folder)) if is_below else None

    def value_at(self, place: RefTarget) -> Any:
        value = self._content(place.file)
        if place.anchor:
            value = self._anchors_of(place.file).get(place.anchor)
            if value is None:
                raise UnresolvedError("its target is missing")
        for step in place.pointer:
            if isinstance(value, dict) and step in value:
                value = value[step]
            elif isinstance(value, list) and step in map(str, range(len(value))):
                value = value[int(step)]
            else:
                raise UnresolvedError("its target is missing")
        return value

    def follow(self, value: Any, file: str) -> tuple[dict[str, Any], str]:
        """Return the object that `value` is or refers to, and the file that holds it."""
        siblings: dict[str, Any] = {}
        for _ in range(MAX_REF_CHAIN):
            value = as_dict(value)
            reference = value.get("$ref")
            if not isinstance(reference, str):
                return ({**value, **siblings} if siblings else value), file
            siblings = {key: each for key, each in value.items() if key != "$ref"} | siblings
            place = self.locate(reference, file)
            try:
                value, file = self.value_at(place), place.file
            except UnresolvedError as error:
                raise UnresolvedError(f"cannot follow $ref {reference!r}: {error}") from None
        raise UnresolvedError(f"a chain of $refs loops, or passes the limit of {MAX_REF_CHAIN}")

    def _content(self, file: str) -> Any:
        if file not in self._files and file not in self._faults:
            try:
                self._files[file] = self._read(file)
            except TooldepsError as error:
                self._faults[file] = str(error)
        if file in self._faults:
            raise UnresolvedError(self._faults[file])
        return self._files[file]

    def _read(self, file: str) -> Any:
        if _URL.match(file):
            raise UnresolvedError("a URL is never fetched")
        if self._path is None:
            raise UnresolvedError("only a spec that is read from a file can refer to other files")
        if len(self._files) > MAX_REF_FILES:
            raise UnresolvedError(f"it passes the limit of {MAX_REF_FILES:,} files")
        try:
            folder = self._path.parent.resolve()
            target = (folder / file).resolve()
            if not target.is_relative_to(folder):
                raise UnresolvedError("it leaves the spec's folder")
            if not target.is_file():
                raise UnresolvedError("the file is missing")
        except (OSError, ValueError, RuntimeError):
            raise UnresolvedError("it is not a usable file name") from None
        self.referred_files.add(target)
        return next(iter(parse_documents(read_text(target), file)), None)

    def _anchors_of(self, file: str) -> dict[str, Any]:
        """The schemas of a file that name themselves with `$anchor` or `$id`."""
        if file not in self._anchors:
            found = self._anchors[file] = {}
            pending = [self._files[file]]
            while pending:
                value = pending.pop()
                if isinstance(value, dict):
                    if name := as_text(value.get("$anchor") or value.get("$id")):
                        found[name.removeprefix("#")] = value
                    pending.extend(value.values())
                elif isinstance(value, list):
                    pending.extend(value)
        return self._anchors[file]


@lru_cache(1 << 10)
def split_pointer(fragment: str) -> tuple[str, ...]:
    steps = unquote(fragment).removeprefix("/").split("/") if fragment.strip("/") else []
    return tuple(step.replace("~1", "/").replace("~0", "~") for step in steps)


class Definitions:
    """Cleans a document's schemas, and gathers all that they refer to under flat names."""

    def __init__(self, document: Document, schemas: dict[str, Schema] | None = None) -> None:
        self.document = document
        self.schemas = {} if schemas is None else schemas
        self.dangling: dict[str, str] = {}  # reference -> why
        self._names: dict[RefTarget, str] = {}
        self._taken = set(self.schemas)
        self._rewritten: dict[tuple[str, str], str] = {}
        self._pending: list[tuple[str, RefTarget]] = []

    def clean(self, raw: Any, file: str = "") -> Schema:
        """Return the schema in normal form. All that it reaches is then in `schemas`."""
        schema = clean_schema(raw, partial(self._refer, file))
        fault = None
        while self._pending:
            reference, place = self._pending.pop()
            try:
                target = self.document.value_at(place)
                cleaned = clean_schema(target, partial(self._refer, place.file))
                self.schemas[self._names[place]] = cleaned
            except UnresolvedError as error:
                self.dangling[reference] = str(error)
            except BrokenToolError as error:
                # Finish first: the document's other tools share what is still pending.
                self.dangling[reference], fault = str(error), error
        if fault:
            raise fault
        return schema

    def _refer(self, file: str, reference: str) -> str:
        if (file, reference) not in self._rewritten:
            place = self.document.locate(reference, file)
            if place not in self._names:
                wanted = _NEEDS_ESCAPING.sub("_", self._natural_name(place)) or "Root"
                self._names[place] = claim_name(wanted, "_", self._taken)
                self._pending.append((reference, place))
            self._rewritten[file, reference] = REF_PREFIX + self._names[place]
        return self._rewritten[file, reference]

    def _natural_name(self, place: RefTarget) -> str:
        file, pointer, anchor = place
        if not pointer:
            file = anchor or file
            return Path(file).stem if file else as_text(as_dict(self.document.root).get("title"))
        for home in _HOMES:
            if pointer[-len(home) - 1 : -1] == home:
                return pointer[-1]
        steps = next((pointer[len(h) :] for h in _HOMES if pointer[: len(h)] == h), pointer)
        return ".".join([*(step for step in steps[:-1] if step not in _STRUCTURAL), *steps[-1:]])
