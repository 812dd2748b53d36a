"""Adding to an observed.json that others may be adding to as well."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from tooldeps.evidence.observed.document import Observed, read_observed, union
from tooldeps.evidence.observed.freshness import Register
from tooldeps.storage.files import write_atomically


def kept_in(path: Path) -> Observed:
    """What the file holds; nothing if it is not there yet."""
    return read_observed(path) if path.exists() and path.stat().st_size else Observed()


def add_to_file(
    path: Path, learnt: Observed, register: Register, others: Sequence[Observed] = ()
) -> None:
    """What has gone stale is dropped, and a link that has just been refuted stays refuted."""

    def merged() -> Iterator[str]:  # runs under the folder's lock
        before = register.sort(union([kept_in(path), *others]))
        refuted = {link.key for link in learnt.links if link.outcome == "refuted"}
        standing = tuple(link for link in before.current.links if link.key not in refuted)
        current = before.current.model_copy(update={"links": standing})
        yield union([current, before.foreign, learnt]).text()

    write_atomically({path: merged()})
