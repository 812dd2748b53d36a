"""A looser search for producers than the graph's, made before lint says that there is none.

The graph leaves out a doubtful edge, which is right for an agent. A finding that rests on the
gap would send a maintainer after a tool that exists.
"""

import re
from collections import defaultdict
from collections.abc import Iterator

from tooldeps.analysis.inputs.need import Need
from tooldeps.analysis.inputs.slots import Slot
from tooldeps.analysis.profiles import Profile, profile_toolkit, value_name
from tooldeps.graph.model import Graph
from tooldeps.language.lexicon import ID_KEYS
from tooldeps.language.prose import prose_terms
from tooldeps.language.verbs import is_verb
from tooldeps.language.words import Phrase, split_words, terms

_RETURNED_BY = re.compile(r"\b(?:returned|obtained) (?:by|from) (?:the |an? )?([a-z]+) ")


class SecondLook:
    def __init__(self, graph: Graph) -> None:
        self._graph = graph
        self._toolkits: dict[str, _ProfiledToolkit] = {}

    def possible_producers(self, slug: str, input: str) -> set[str]:
        """Tools that seem to return the input's value, or to let their caller choose it."""
        if slug not in self._graph.tools:
            return set()
        name = self._graph.tools[slug].toolkit
        if name not in self._toolkits:
            self._toolkits[name] = _ProfiledToolkit(self._graph, name)
        toolkit = self._toolkits[name]
        needs = (need for need in toolkit.profiles[slug].needs if need.slot.input == input)
        return {source for need in needs for source in toolkit.sources(need)} - {slug}


class _ProfiledToolkit:
    def __init__(self, graph: Graph, name: str) -> None:
        tools = [tool for tool in graph.tools.values() if tool.toolkit == name]
        self.profiles = {profile.slug: profile for profile in profile_toolkit(tools).profiles}
        self._by_noun: defaultdict[str, set[str]] = defaultdict(set)
        self._by_verb: defaultdict[str, set[str]] = defaultdict(set)
        self._feeders: defaultdict[tuple[Phrase, Phrase], set[str]] = defaultdict(set)
        self._choosers: defaultdict[Phrase, set[str]] = defaultdict(set)
        for slug, profile in self.profiles.items():
            for need in profile.needs:
                links = graph.links_into(slug, need.slot.input)
                fed = {link.producer for link in links if link.input_path == need.slot.path}
                self._feeders[terms(need.slot.name), need.entity] |= fed & self.profiles.keys()
            if profile.can_produce:
                self._index(profile, graph)

    def _index(self, profile: Profile, graph: Graph) -> None:
        for noun in _nouns_returned(profile):
            self._by_noun[noun].add(profile.slug)
        for verb in filter(is_verb, split_words(profile.tool.local_name)):
            self._by_verb[verb].add(profile.slug)
        for required in graph.preconditions[profile.slug].required:
            if required.resolution == "user" and not graph.nodes[profile.slug].read_only:
                self._choosers[terms(required.name)].add(profile.slug)

    def sources(self, need: Need) -> Iterator[str]:
        name, noun = terms(need.slot.name), "".join(need.entity[-1:])
        said = _RETURNED_BY.search(need.slot.description)
        returning = self._by_noun[noun] | self._feeders[name, need.entity] if noun else set()
        for slug in returning | (self._by_verb[said[1]] if said else set()):
            if value_name(need) not in self.profiles[slug].requires:
                yield slug
        for slug in self._choosers[name]:
            slots = (slot for slot in self.profiles[slug].slots if terms(slot.name) == name)
            if any(noun in prose_terms(slot.description) for slot in slots):
                yield slug


def _nouns_returned(profile: Profile) -> set[str]:
    if keyed := [field for field in profile.output.fields if field.key in ID_KEYS]:
        nouns = {entity[-1] for field in keyed for entity in field.entities}
        named = {term for term in profile.name_terms if term not in ("get", "list")}
        return nouns | named if any(field.inherits for field in keyed) else nouns
    if profile.output.fields:
        return set()
    return {
        t for slot in profile.slots if _picks_a_job(slot) for t in prose_terms(slot.description)
    }


def _picks_a_job(slot: Slot) -> bool:
    """One tool may do many jobs, such as `get_files` and `get_reviews`, described in one place."""
    openings = {split_words(str(choice))[:1] for choice in slot.shape.choices}
    return slot.required and not openings.isdisjoint({("get",), ("list",)})
