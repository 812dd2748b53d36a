"""A value that points at an existing entity: which entity, and by what key."""

from dataclasses import dataclass
from enum import Enum
from typing import NamedTuple

from tooldeps.inference.inputs.parameters import Parameter
from tooldeps.language.lexicon import OPAQUE_KEYS
from tooldeps.language.routes import Route
from tooldeps.language.words import Phrase


class Basis(Enum):
    """Where the entity of an input was read."""

    NAME = "its name"
    PATH = "the path"
    TEMPLATE = "its format"
    DESCRIPTION = "its description"
    TOOL = "the tool's name"
    MENTION = "a word in the text"
    KINSHIP = "a related word"
    RULE = "a rule"


class Nature(Enum):
    OPAQUE = "opaque"  # nobody knows it by heart
    KNOWN = "known"  # a person may know it, and a tool may look it up
    SCOPE = "scope"  # says who or where the call is about
    NEW = "new"  # the caller chooses it for something that does not exist yet
    CONTENT = "content"  # nothing in the input itself says that it is a reference


class Doubt(Enum):
    """Why an input reads as content. Strong signs of a producer can outweigh any of these."""

    CONTENT = "content"
    MEASURE = "measure"
    PROTOCOL = "protocol"
    FORMAT = "format"
    OBJECT = "object"
    VAGUE = "vague"
    OPTIONAL = "optional"


@dataclass(slots=True)
class Guess:
    entity: Phrase
    weight: float
    basis: Basis


@dataclass(slots=True)
class InputProfile:
    slot: Parameter
    named: Phrase = ()  # the entity words of its name
    keys: tuple[str, ...] = ()  # acceptable forms, best first; empty where any will do
    nature: Nature = Nature.KNOWN
    guesses: tuple[Guess, ...] = ()  # likeliest first
    collection: Route = ()  # where a path or a template places it
    generic: bool = False  # its name alone says nothing of the entity
    doubt: Doubt | None = None

    @property
    def entity(self) -> Phrase:
        return self.guesses[0].entity if self.guesses else ()

    @property
    def may_refer(self) -> bool:
        """A count or a date never does, and a token only where the call cannot do without it."""
        if self.doubt is Doubt.PROTOCOL:
            return self.slot.required
        return self.doubt not in (Doubt.MEASURE, Doubt.FORMAT)

    @property
    def by_id(self) -> bool:
        """Whether it is surely a reference, even if a person may know the value."""
        return (
            self.nature is Nature.OPAQUE
            or bool(self.collection)
            or not OPAQUE_KEYS.isdisjoint(self.keys)
        )


class Reference(NamedTuple):
    """What remains of a need once the matchers are done."""

    nature: Nature
    entity: str | None
    key: str | None
    path: str | None
    required: bool
