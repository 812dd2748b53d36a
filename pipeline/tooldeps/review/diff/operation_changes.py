"""How the operations of a tool changed, and the operations that its links name."""

from collections.abc import Iterator, Sequence

from tooldeps.graph.model import Link, Node, Operation
from tooldeps.graph.selectors import leaves, spell_arguments, spell_selector
from tooldeps.review.diff.changes import Change


def operation_changes(was: Node, now: Node, told: Sequence[Change]) -> Iterator[Change]:
    """`told` holds the changes to the tool's inputs, which may have named a lost value already."""
    # Where one build knows of no operations, they were found or missed, not added or removed.
    if not (was.operations and now.operations):
        return
    before, after = _by_name(was), _by_name(now)
    narrowed = {change.input for change in told if change.kind == "values-removed"}
    gone = tuple(
        name
        for name, operation in before.items()
        if name not in after and narrowed.isdisjoint(_selectors(operation))
    )
    if gone:
        yield Change("operation-removed", now.slug, before=gone, breaking=True)
    if added := tuple(name for name in after if name not in before):
        yield Change("operation-added", now.slug, after=added)
    for name in before.keys() & after.keys():
        old, new = before[name], after[name]
        if old.effect != new.effect:
            yield Change("effect-changed", now.slug, name, (old.effect.value,), (new.effect.value,))
        for input in set(new.requires).difference(old.requires, was.required, now.required):
            yield Change("operation-requires", now.slug, input, after=(name,), breaking=True)


def _by_name(node: Node) -> dict[str, Operation]:
    return {spell_selector(operation.when): operation for operation in node.operations}


def _selectors(operation: Operation) -> list[str]:
    return [".".join(at) for at, _ in leaves(operation.when)]


def link_changes(producer: str, had: Sequence[Link], has: Sequence[Link]) -> Iterator[Change]:
    """Compare the links from one producer into one input."""
    tool, input = has[0].consumer, has[0].input
    was, now = _calls(had), _calls(has)
    if was != now:
        yield Change("with-changed", tool, input, tuple(f"{producer} {each}" for each in was), now)
    if (was := _uses(had)) != (now := _uses(has)):
        yield Change("when-changed", tool, input, tuple(f"{producer} for {e}" for e in was), now)
    paths = {_identity(link): link.output_path for link in had}
    for link in has:
        old, new = paths.get(_identity(link)), link.output_path
        if len(had) == len(has) == 1:
            old = had[0].output_path
        if old and new and old != new:
            yield Change("output-moved", tool, input, (f"{old} of {producer}",), (new,))


def _identity(link: Link) -> tuple[str, str, str | None]:
    return spell_arguments(link.with_arguments), spell_selector(link.when), link.input_path


def _calls(links: Sequence[Link]) -> tuple[str, ...]:
    given = {spell_arguments(link.with_arguments) or "no set arguments" for link in links}
    return tuple(f"with {each}" for each in sorted(given))


def _uses(links: Sequence[Link]) -> tuple[str, ...]:
    if not all(link.when for link in links):
        return ("every call",)
    picks = (leaf for link in links for leaf in leaves(link.when))
    return tuple(sorted({f"{'.'.join(at)}={value}" for at, values in picks for value in values}))
