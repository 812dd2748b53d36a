"""An invoker that gives all the pages of a read as one result."""

import json

from tooldeps.invokers.paging.turning import Turn, next_turn, records_of
from tooldeps.invokers.seam import Call, Invoker, Outcome
from tooldeps.invokers.wrappers import MAX_RESULT_BYTES
from tooldeps.results.page_marks import joined_pages
from tooldeps.storage.cache import content_key

_AT_THE_CAP = "--max-pages allows no more"


class _CutShortError(Exception):
    """There are, or may be, records that were not read."""


def paged(invoker: Invoker, max_pages: int) -> Invoker:
    """Put it outside `guarded`, so that each page has its own timeout."""

    async def invoke(call: Call) -> Outcome:
        first = await invoker(call)
        if first.status != "success":
            return first
        pages = _Pages(invoker, max_pages, call, first)
        ending: dict[str, object] = {}
        try:
            while await pages.read_on():
                pass
        except _CutShortError as why:
            ending = {"cut_short": True, "message": f"cut short after page {pages.number}: {why}"}
        return first.model_copy(
            update={"result": pages.result, "next_page": "", "page_headers": {}, **ending}
        )

    return invoke


class _Pages:
    def __init__(self, invoker: Invoker, most: int, call: Call, first: Outcome) -> None:
        self.result = first.result
        self.number = 1
        self._invoker, self._most = invoker, most
        self._call, self._page = call, first
        records = records_of(call, first.result) or []
        self._seen = {content_key(records)}
        self._count, self._bytes = len(records), len(json.dumps(first.result))

    async def read_on(self) -> bool:
        """Whether the list may go on still."""
        turn = next_turn(self._call, self._page, self._count)
        if turn is None or (
            turn.call == self._call and not records_of(self._call, self._page.result)
        ):
            return False
        if turn.call is None:
            raise _CutShortError("there are signs of more, but no input asks for it")
        if turn.call.writes:
            if turn.is_guess and not turn.is_full:
                return False
            raise _CutShortError("there is more, but it may write, so it is not called again")
        # A guess may go one page past the cap, only to learn whether the list has ended.
        if self.number >= self._most and not turn.is_guess:
            raise _CutShortError(_AT_THE_CAP)
        self._call, self._page = turn.call, await self._invoker(turn.call)
        if self._page.status == "success":
            return self._keep(turn)
        is_refused = self._page.status == "failed" and self._page.http_status != 403
        if turn.is_guess and is_refused and not self._page.obstacle:
            return False  # many servers refuse a page past the end
        raise _CutShortError(f"the next one failed ({self._page.message})")

    def _keep(self, turn: Turn) -> bool:
        records = records_of(self._call, self._page.result) or []
        if records and content_key(records) in self._seen:
            if (turn.is_guess and not turn.is_full) or turn.may_repeat:
                return turn.may_repeat
            raise _CutShortError("the next one repeats an earlier one")
        if self.number >= self._most and records:
            raise _CutShortError(_AT_THE_CAP)
        self._bytes += len(json.dumps(self._page.result))
        if self._bytes > MAX_RESULT_BYTES:
            raise _CutShortError(f"more would pass {MAX_RESULT_BYTES // 2**20} MiB")
        self._seen.add(content_key(records))
        self.result = joined_pages(self.result, self._page.result)
        self.number, self._count = self.number + 1, self._count + len(records)
        return True
