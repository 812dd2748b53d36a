"""The interface of a matcher: it takes an `Inquiry` and yields `Evidence`."""

from collections.abc import Callable, Iterable, Mapping, Sequence
from types import MappingProxyType
from typing import Any, NamedTuple

from tooldeps.catalog import MatchType, Resolution, Tool
from tooldeps.inference.profiles import Profile, Toolkit
from tooldeps.inference.rulings import Rulings

RULE_CONFIDENCE = 0.85
ANY_PRODUCER = "*"  # in evidence `against` all inferred producers of a value


class Evidence(NamedTuple):
    """One matcher's claim that `producer` yields a value for `input` of `consumer`.

    With `signals` it is weighed, and competes on its score. Without, somebody stated it.
    """

    producer: str
    consumer: str
    input: str
    match_type: MatchType
    confidence: float
    reason: str  # our own words, never a vendor's sentence
    score: float = 0.0  # orders one matcher's claims about one input, highest first
    input_path: str | None = None  # JSONPath into the arguments, for a nested input
    output_path: str | None = None  # JSONPath into the producer's result
    many: bool | None = None
    entity: str | None = None  # what the value identifies, such as "pull request"
    key: str | None = None  # the form of the value, such as "id" or "number"
    signals: Mapping[str, float] | None = None
    objection: str = ""  # a fact that rules the producer out, whatever speaks for it
    against: bool = False  # an opinion that the producer is wrong; it drops only an inferred link
    other_paths: tuple[str, ...] = ()  # fields nearly as plausible as `output_path`
    with_arguments: Mapping[str, Any] = {}  # pick the producer's operation
    when: Mapping[str, Any] = {}  # the consumer's operations that need it; empty for all
    probability: float | None = None  # a matcher leaves it open, unless it has counted
    observed: bool = False  # a real call confirmed it or, with an `objection`, refuted it
    resolution: Resolution | None = None  # a model's word on the value


class Inquiry(NamedTuple):
    """The operations of one toolkit whose inputs are in question, and all that a build knows."""

    consumers: Sequence[Profile]
    toolkit: Toolkit
    rulings: Rulings
    catalog: Mapping[str, Tool] = MappingProxyType({})  # every toolkit's tools, by slug
    given: Mapping[str, Sequence[Evidence]] = MappingProxyType({})  # by consumer
    thorough: bool = True  # False where nobody will ask what a rule shut out
    explained: bool = True  # False where nobody will ask for each signal's share

    @property
    def tools(self) -> list[Tool]:
        """The consumers as the catalog has them, each once."""
        return list({each.slug: each.whole for each in self.consumers}.values())


Matcher = Callable[[Inquiry], Iterable[Evidence]]
