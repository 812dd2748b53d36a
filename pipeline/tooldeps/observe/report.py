"""What an exploration would call, and what became of each link when it did."""

from collections import Counter
from collections.abc import Iterator, Sequence
from dataclasses import asdict, dataclass
from typing import Any

from tooldeps.catalog import Effect
from tooldeps.observe.exploration import Exploration
from tooldeps.observe.knowledge import LinkFinding
from tooldeps.observe.samples import Source
from tooldeps.observe.wants import OpenArgument, Target
from tooldeps.plans.places import holds
from tooldeps.support.grouping import grouped

FATES = ("confirmed", "corrected", "refuted", "untried")

_MOST_SHOWN = 10
_LONGEST_CAUSE = 120


@dataclass(frozen=True, slots=True)
class Entry:
    tool: str
    input: str
    producer: str | None = None
    path: str | None = None
    note: str = ""

    def __str__(self) -> str:
        source = f" <- {self.producer} {self.path or ''}".rstrip() if self.producer else ""
        return f"{self.tool} [{self.input}]{source}" + (f" ({self.note})" if self.note else "")


@dataclass(frozen=True, slots=True)
class LiveReport:
    calls: int
    reads: int
    answered: int
    links: dict[str, list[Entry]]  # by fate
    wanted: list[str]  # inputs that no result supplied, those that bar most reads first
    stopped: str

    def to_dict(self) -> dict[str, Any]:
        return asdict(self)

    def lines(self) -> Iterator[str]:
        yield f"Calls: {self.calls:,}; {self.answered:,} of {self.reads:,} reads gave a result"
        for fate, entries in self.links.items():
            yield f"{fate.title()}: {len(entries):,}"
            if fate != "confirmed":
                yield from (f"  {each}" for each in entries[:_MOST_SHOWN])
                if more := len(entries[_MOST_SHOWN:]):
                    yield f"  and {more:,} more, which --json lists"
        if self.wanted:
            names = ", ".join(self.wanted[:_MOST_SHOWN])
            yield f"No result supplied these. Give any that you know with --arg: {names}"


def report_of(exploration: Exploration) -> LiveReport:
    links: dict[str, list[Entry]] = {fate: [] for fate in FATES}
    findings = grouped((each.want, each) for each in exploration.findings)
    caller, wanted = exploration.caller, Counter[str]()
    worked, failures = (caller.worked, caller.failures) if caller else (set(), {})
    for target in sorted(exploration.targets, key=lambda each: bool(each.doubt)):
        wanted.update(target.lacking)
        for want in target.wants:
            first = map(exploration.known.samples.as_seen, exploration.first_claims.get(want, ()))
            claimed, found = list(first), findings.get(want, [])
            for fate, entry in _fates(target, want, claimed, found):
                links[fate].append(entry)
            is_open = want in target.required or (claimed and not holds(target.arguments, want.at))
            if is_open and not found:
                if target.doubt:
                    cause = "it is never called, and no read showed this value"
                elif target in worked:
                    cause = "no reply told a real value from a wrong one"
                elif target in failures:
                    cause = failures[target].message[:_LONGEST_CAUSE]
                else:
                    cause = "no result offered a value"
                    wanted[want.slot.name] += want in target.required
                links["untried"].append(_entry(target, want, next(iter(claimed), None), cause))
    return LiveReport(
        calls=caller.calls if caller else 0,
        reads=len(exploration.reads),
        answered=len(worked),
        links=links,
        wanted=[] if exploration.stopped else [name for name, n in wanted.most_common() if n],
        stopped=str(exploration.stopped or ""),
    )


def _fates(
    target: Target, want: OpenArgument, claimed: Sequence[Source], found: Sequence[LinkFinding]
) -> Iterator[tuple[str, Entry]]:
    """Against the graph as it was: a link that had no path is confirmed, and gains one."""
    working = {each.source.producer for each in found if each.result != "refuted"}
    for _, _, source, result, via, _ in found:
        before = next((each for each in claimed if each.producer is source.producer), None)
        notes = [f"shown by {via.job}"] if via else []
        if result == "refuted":
            if source.producer not in working and before:
                yield "refuted", _entry(target, want, source, *notes)
            continue
        notes += ["accepted, but the record is unproven"] * (result == "accepted")
        if before and before.path in (None, source.path):
            yield "confirmed", _entry(target, want, source, *notes)
        else:
            change = f"was {before.path}" if before else "a new link"
            yield "corrected", _entry(target, want, source, change, *notes)


def _entry(target: Target, want: OpenArgument, source: Source | None, *notes: str) -> Entry:
    producer, path = (str(source.producer.job), source.path) if source else (None, None)
    name = want.slot.path or want.slot.input
    return Entry(str(target.job), name, producer, path, "; ".join(notes))


def dry_run_record(exploration: Exploration) -> dict[str, Any]:
    """Writes are only counted. A read that is left out is named, with the cause."""
    left_out = [each for each in exploration.targets if each.doubt]
    doubtful = [each for each in left_out if each.profile.action.effect is Effect.READ]
    return {
        "dryRun": True,
        "reads": [
            {
                "tool": str(each.job),
                "operation": each.profile.tool.operation,
                "wants": [want.slot.name for want in each.required] + each.lacking,
            }
            for each in exploration.reads
        ],
        "leftOut": [{"tool": str(each.job), "cause": each.doubt} for each in doubtful],
        "writes": len(left_out) - len(doubtful),
    }


def dry_run_lines(record: dict[str, Any]) -> Iterator[str]:
    yield f"Would call ({len(record['reads']):,}):"
    for each in record["reads"]:
        wants = f"once it has {', '.join(each['wants'])}" if each["wants"] else ""
        yield "  " + "  ".join(filter(None, [each["tool"], each["operation"], wants]))
    yield f"Reads left out ({len(record['leftOut']):,}):"
    yield from (f"  {each['tool']}: {each['cause']}" for each in record["leftOut"])
    yield f"Writes, never called: {record['writes']:,}"
    yield "This was a dry run: nothing was called."
