"""Where a list's pages keep their records, and how the pages are joined."""

from dataclasses import dataclass
from functools import reduce
from typing import Any, Self

from tooldeps.invokers.paging.inputs import can_be_paged
from tooldeps.invokers.seam import Call
from tooldeps.language.lexicon import ENVELOPES
from tooldeps.language.words import terms
from tooldeps.results import wording
from tooldeps.results.grading import Grade, grade
from tooldeps.results.page_marks import Place, as_records, body_of, lists_in, marks_in
from tooldeps.schemas.paths import select
from tooldeps.support.loose import as_dict


@dataclass(frozen=True, slots=True)
class Layout:
    """That of the first page. A later page that is laid out otherwise is no page."""

    call: Call
    first: Any
    places: tuple[Place, ...]  # several, if nothing tells the list from those loaded beside it

    @classmethod
    def of(cls, call: Call, result: Any) -> Self:
        own = set(terms(f"{call.tool.local_name} {call.tool.path}"))
        found = dict(lists_in(body_of(result), is_pageable=can_be_paged(call, result)))

        def rank(at: Place) -> tuple[bool, ...]:
            noun, records = "".join(terms("".join(at[-1:]))[-1:]), found[at]
            has_objects = bool(records) and isinstance(records[0], dict)
            return bool(records), has_objects and noun in own, noun in ENVELOPES, has_objects

        best = max(map(rank, found), default=None)
        return cls(call, body_of(result), tuple(at for at in found if rank(at) == best))

    @property
    def noun(self) -> str:
        return "".join(self.places[0][-1:]) if self.places else ""

    def records(self, result: Any) -> list[Any] | None:
        """None if it has no list there. Of several, the shortest: an offset must not overshoot."""
        if path := self.call.paging.get("records"):
            return next((v for _, v in select(path, result) if isinstance(v, list)), None)
        body = body_of(result)
        if isinstance(self.first, list) and self._is_lone_record(body):
            return [body]
        held = (reduce(lambda v, key: as_dict(v).get(key), at, body) for at in self.places)
        lists = [each for each in map(as_records, held) if each is not None]
        return min(lists, key=lambda each: (not each, len(each)), default=None)

    def is_empty_page(self, result: Any) -> bool:
        """It may leave its list out, or say in words that there is nothing."""
        body = body_of(result)
        if not body:
            return True
        if isinstance(body, str):
            return wording.finds_nothing(body)
        if not (isinstance(body, dict) and isinstance(self.first, dict)):
            return False
        texts = [value for _, value in marks_in(body) if isinstance(value, str)]
        is_kin = not body.keys().isdisjoint(self.first) and grade(body) > Grade.UNCLEAR
        return is_kin or any(map(wording.finds_nothing, texts))

    def joined(self, so_far: Any, page: Any) -> Any:
        """One result in the shape of the first page, with the records of both."""
        if not isinstance(so_far, list):
            return _joined(so_far, body_of(page))
        later = self.records(page) if isinstance(self.first, list) else body_of(page)
        body = body_of(so_far)
        if any(each is body for each in so_far):  # one block among notes
            return [_joined(each, later) if each is body else each for each in so_far]
        return _joined(body, later)

    def _is_lone_record(self, body: Any) -> bool:
        """Where each record is a content block, a page with one record is not a list."""
        model = next(iter(self.first), None)
        if isinstance(model, dict):
            return 2 * len(model.keys() & as_dict(body).keys()) > len(model)
        if isinstance(model, str) and isinstance(body, str):
            return not (grade(body).seems_failed or wording.finds_nothing(body))
        return isinstance(model, int) and isinstance(body, int)


def _joined(first: Any, later: Any) -> Any:
    if isinstance(first, list) and isinstance(later, list):
        return first if first == later else first + later  # each page repeats a list of columns
    if isinstance(first, dict) and isinstance(later, dict):
        return {key: _joined(first.get(key), later.get(key)) for key in first | later}
    return later if first is None else first
