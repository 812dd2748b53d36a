"""An invoker that gives all the pages of a read as one result."""

import json
import re

from tooldeps.invokers.paging.records import Layout
from tooldeps.invokers.paging.turning import Progress, Turn, next_turn
from tooldeps.invokers.seam import Call, Invoker, Outcome
from tooldeps.invokers.wrappers import MAX_RESULT_BYTES
from tooldeps.results import wording
from tooldeps.results.unwrap import reason_in
from tooldeps.storage.cache import content_key

_AT_THE_CAP = "--max-pages allows no more"
_PAST_THE_END = re.compile(
    r"(?i)\bout of (?:range|bounds)|\binvalid page\b(?![ _]?(?:size|token))|\bno more\b"
    r"|\b(?:past|beyond|larger than|exceeds) (?:\w+ ){0,3}(?:end|last|pages|total)\b"
)
_LONGEST_REASON = 200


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
            message = f"cut short after page {pages.read.pages}: {why}"
            ending = {"cut_short": True, "message": message}
        return first.model_copy(
            update={"result": pages.result, "next_page": "", "page_headers": {}, **ending}
        )

    return invoke


class _Pages:
    def __init__(self, invoker: Invoker, most: int, call: Call, first: Outcome) -> None:
        self.result = first.result
        self._invoker, self._most = invoker, most
        self._call, self._page = call, first
        self._layout = Layout.of(call, first.result)
        self._records = self._layout.records(first.result)
        records = self._records or []
        self.read = Progress(self._layout.noun, len(records), len(records))
        self._seen_pages = {content_key(records)}
        self._seen_records = set(map(content_key, records))
        self._bytes = len(json.dumps(first.result))

    async def read_on(self) -> bool:
        """Whether the list may go on still."""
        turn = next_turn(self._call, self._page, self._records, self.read)
        if turn is None or (turn.call == self._call and not self._records):
            return False
        if turn.call is None:
            raise _CutShortError("there are signs of more, but no input asks for it")
        if turn.call.writes:
            if turn.is_guess and not turn.is_full:
                return False
            raise _CutShortError("there is more, but it may write, so it is not called again")
        # A guess may go one page past the cap, only to learn whether the list has ended.
        if self.read.pages >= self._most and not turn.is_guess:
            raise _CutShortError(_AT_THE_CAP)
        self._call, self._page = turn.call, await self._invoker(turn.call)
        if self._page.status == "success" and self._is_a_page(turn):
            return self._keep(turn)
        reason = self._page.message or reason_in(self._page.result)[:_LONGEST_REASON]
        if turn.is_guess and (turn.is_short or _is_past_the_end(turn, self._page, reason)):
            return False
        raise _CutShortError(f"the next one failed ({reason})")

    def _is_a_page(self, turn: Turn) -> bool:
        result = self._page.result
        if not self._layout.places and (layout := Layout.of(self._call, result)).places:
            self._layout = layout  # the pages so far were empty, and left their list out
        is_promised = not (turn.is_guess or turn.is_led)  # by a total, or a flag
        has_a_list = self._layout.records(result) is not None
        return has_a_list or (not is_promised and self._layout.is_empty_page(result))

    def _keep(self, turn: Turn) -> bool:
        records = self._layout.records(self._page.result) or []
        self._records = records
        keys = set(map(content_key, records))
        is_repeat = content_key(records) in self._seen_pages
        if records and (is_repeat or (turn.is_guess and keys <= self._seen_records)):
            # A server may answer a page past the end with the last one, or with its last record.
            if turn.may_repeat or (turn.is_guess and not (turn.is_full and is_repeat)):
                return turn.may_repeat
            raise _CutShortError("the next one repeats an earlier one")
        if self.read.pages >= self._most and records:
            raise _CutShortError(_AT_THE_CAP)
        self._bytes += len(json.dumps(self._page.result))
        if self._bytes > MAX_RESULT_BYTES:
            raise _CutShortError(f"more would pass {MAX_RESULT_BYTES // 2**20} MiB")
        self._seen_pages.add(content_key(records))
        self._seen_records |= keys
        self.result = self._layout.joined(self.result, self._page.result)
        self.read.pages += 1
        self.read.records += len(records)
        self.read.was_led = turn.is_led
        return True


def _is_past_the_end(turn: Turn, page: Outcome, reason: str) -> bool:
    """Many servers refuse such a page. After a full one, the refusal has to say so."""
    if page.obstacle or page.status not in ("success", "failed") or page.http_status == 403:
        return False
    if page.http_status in (404, 416) or wording.says_not_found(reason):
        return True
    return bool(_PAST_THE_END.search(reason)) or (page.status == "failed" and not turn.is_full)
