"""Applies findings about a read's input to other operations that take the same value."""

from collections.abc import Iterator, Sequence

from tooldeps.observe.knowledge import Knowledge, LinkFinding
from tooldeps.observe.wants import OpenArgument, Target
from tooldeps.support.grouping import grouped


def carried(targets: Sequence[Target], known: Knowledge) -> Iterator[LinkFinding]:
    direct = (f for found in known.findings.values() for f in found if f.result == "confirmed")
    namesakes = grouped((finding.want.meaning, finding) for finding in direct)
    for target in targets:
        for want in target.wants:
            own = known.findings.get(want, ())
            if want.is_new or not (want.slot.required or known.claims[want].links):
                continue
            is_settled = any(each.result != "refuted" for each in own)
            for lesson in _lessons(want, known, namesakes.get(want.meaning, ())):
                is_news = all(each.source != lesson.source for each in own)
                is_useful = lesson.result == "refuted" or not is_settled
                if is_news and is_useful and _can_feed(lesson.source.producer, target, want):
                    yield lesson._replace(target=target, want=want, via=lesson.target)


def _lessons(
    want: OpenArgument, known: Knowledge, namesakes: Sequence[LinkFinding]
) -> list[LinkFinding]:
    """Findings carry over to the same URL parameter. A shared name only corrects a link."""
    claimed = list(known.claimed(want))
    producers = {each.producer for each in claimed}
    lessons = known.lessons(want) or [each for each in namesakes if each.want is not want]
    kept = {}
    for lesson in lessons:
        is_same_place = lesson.want.kin == want.kin and (
            want.collection is not None or not lesson.target.profile.route
        )
        if lesson.result == "refuted":
            is_relevant = lesson.source in claimed
        else:
            is_relevant = lesson.source.producer in producers or (
                is_same_place and bool(want.collection or (want.need and not want.need.doubt))
            )
        if is_relevant:
            kept[lesson.source] = lesson
    return list(kept.values())


def _can_feed(producer: Target, target: Target, want: OpenArgument) -> bool:
    return producer is not target and all(each.kin != want.kin for each in producer.required)
