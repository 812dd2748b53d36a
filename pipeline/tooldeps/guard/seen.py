"""One field or line of a conversation, with who gave it."""

from itertools import pairwise
from typing import Literal, NamedTuple

from tooldeps.results.mentions import atoms, lowered

# `key` is a field's name. `written` is what the model sent to a write that went through.
# `disputed` is only in saved guards of release 0.2, and vouches for nothing.
Voice = Literal["user", "result", "key", "written", "disputed"]


class Seen(NamedTuple):
    text: str
    voice: Voice
    tool: str = ""
    label: str = ""  # the name of its field
    parent: str = ""  # the name of the field around that
    whole: bool = False  # whether it is all of a field
    listed: bool = False  # whether the field holds several
    echoes: tuple[str, ...] = ()  # those of its `fragments` that a model had written first
    kind: str = ""  # what its record says that it is, such as "object:page"

    def is_echo_of(self, value: str) -> bool:
        return bool(self.echoes) and fragments(value).issubset(self.echoes)


def fragments(text: str) -> set[str]:
    """Words and pairs of words, so that `1_5` is no echo of `5_1`."""
    words = atoms(lowered(text))
    return {*words, *map(" ".join, pairwise(words))}
