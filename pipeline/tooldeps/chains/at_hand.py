"""Matches the values that a caller already has to the inputs of a tool and its lookups."""

from collections.abc import Collection, Sequence

from tooldeps.chains.demands import Demand, meanings_of
from tooldeps.chains.jobs import Job
from tooldeps.graph.model import Graph, Link
from tooldeps.graph.names import name_words
from tooldeps.language.words import Phrase


class AtHand:
    """A name that the target has is the target's own, and reaches other tools by its entity.

    So a bare `id` fills `card_id` further up if the target's `id` is a card's, and the `base`
    branch does not fill the `head` branch beside it.
    """

    def __init__(
        self, graph: Graph, target: Job, have: Sequence[str], done: Collection[Job]
    ) -> None:
        self._target = target
        inputs = {name_words(entry.name): entry.name for entry in graph.nodes[target.tool].inputs}
        self._own = inputs.keys() & map(name_words, have)
        self.used = {name for name in have if name_words(name) in inputs}
        tools = {name: slug for name in {*have} - self.used if (slug := graph.names.find(name))}
        self._done = {*done, *map(Job, tools.values())}
        self.called = {job.tool for job in self._done}
        self.used.update(tools)
        self._meanings: dict[Phrase, str] = {}
        for name in have:
            own = inputs.get(name_words(name))
            links = target.links(graph, own) if own else []
            self._meanings |= dict.fromkeys(meanings_of([name], links), name)

    def input_filled(self, demand: Demand) -> str | None:
        """The input of this demand that is at hand, if any."""
        if not self._meanings and not self.used and not self._done:
            return None
        on_target = demand.job == self._target
        for name in demand.inputs:
            links = [link for link in demand.links if link.input == name]
            given = {self._meanings[w] for w in meanings_of([name], links) if w in self._meanings}
            if on_target:
                given = {each for each in given if name_words(each) not in self._own}
            self.used |= given
            is_own = on_target and name_words(name) in self._own
            if given or is_own or any(map(self._has_run, links)):
                return name
        return None

    def _has_run(self, link: Link) -> bool:
        return link.producer in self.called and any(job.serves(link) for job in self._done)
