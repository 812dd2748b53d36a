"""Advice for a blocked call: which lookup to make, and with what arguments."""

import json
from collections.abc import Collection, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from itertools import islice
from typing import Any

from tooldeps.chains.demands import meanings_of
from tooldeps.chains.needs import ChainStep, needs
from tooldeps.graph.model import Graph, Link, Node, required_of
from tooldeps.graph.names import name_words
from tooldeps.guard.ledger import Ledger
from tooldeps.guard.nouns import split_key
from tooldeps.results.values import could_be_key
from tooldeps.results.wording import finds_nothing

_SECRETS = frozenset({"token", "password", "secret", "key"})
_LONGEST_SHOWN = 200
_MOST_READERS = 50


@dataclass(frozen=True, slots=True)
class Advice:
    text: str
    call_first: tuple[str, ...] = ()
    arguments: Mapping[str, Any] = field(default_factory=dict)  # for the first of them


class Adviser:
    """Advises on one call. `sound` holds those of its arguments that are not in doubt."""

    def __init__(
        self,
        graph: Graph,
        ledger: Ledger,
        called: Collection[str],
        tool: str,
        sound: Mapping[str, Any],
    ) -> None:
        self._graph = graph
        self._ledger = ledger
        self._called = called
        self._tool = tool
        self._sound = sound
        self._given: dict[str, Advice | None] = {}

    def on(self, name: str | None, place: str) -> Advice:
        """`name` is the input that links feed, if any do, and `place` what to ask the user for."""
        if name and name not in self._given:
            self._given[name] = self._lookup(name) or self._own_result(name)
        return (name and self._given[name]) or Advice(f"Ask the user for `{place}`.")

    def reader_of(self, name: str, value: Any) -> Advice | None:
        """A read that takes this very value, and whose success would show that it is real."""
        graph, links = self._graph, self._graph.links_into(self._tool, name)
        meanings = meanings_of([name], links)
        siblings = {each.consumer for link in links for each in graph.links_from(link.producer)}
        toolkit = graph.nodes[self._tool].toolkit
        nodes = (graph.nodes[slug] for slug in sorted(siblings) or graph.nodes)
        readers = (
            (node, stated, required, own)
            for node in nodes
            if node.toolkit == toolkit and not node.deprecated
            for stated, required in _reads_of(node)
            for own in required
            if meanings & meanings_of([own], graph.links_into(node.slug, own))
        )
        ready = []
        for node, stated, required, own in islice(readers, _MOST_READERS):
            arguments = self._at_hand(node, stated) | stated | {own: value}
            if arguments.keys() >= {*required}:
                ready.append((len(arguments), len(node.slug), node.slug, own, arguments))
        if not ready:
            return None
        *_, slug, own, arguments = min(ready, key=lambda each: each[:3])
        others = _shown({key: each for key, each in arguments.items() if key != own})
        text = f"To show that it is real, pass it as `{own}` to {slug}{others}."
        return Advice(text, (slug,), arguments)

    def _lookup(self, name: str) -> Advice | None:
        links = self._graph.links_into(self._tool, name)
        steps, feeding = self._chain(name)
        if not steps:
            return None
        source = steps[-1].tool
        if source in self._called and not self._held_any(source, name):
            return self._next_lookup(name, links, source)
        is_read = all(self._node(link).reads(link.with_arguments) for link in feeding.values())
        if not is_read:
            made = next((link.producer for link in links if link.producer in self._called), None)
            return Advice(f"Take it from the result of {made}, or ask the user.") if made else None
        if source in self._called:
            steps = steps[-1:]
        first = steps[0].tool
        stated = feeding[first].with_arguments if first in feeding else {}
        arguments = self._at_hand(self._graph.nodes[first], stated) | dict(stated)
        if source in self._called:
            again = f"call that again{_shown(arguments)}"
            text = f"Take it from the result of {source}, {again}, or ask the user."
            return Advice(text, (source,), arguments)
        calls = [f"{first}{_shown(arguments)}"] + [
            step.tool + _shown(feeding[step.tool].with_arguments if step.tool in feeding else {})
            for step in steps[1:]
        ]
        text = f"Call {' and then '.join(calls)} first, and take it from the result."
        return Advice(text, tuple(step.tool for step in steps), arguments)

    def _held_any(self, tool: str, name: str) -> bool:
        """Whether a tool's results have held something that could be this input's value."""
        entity = {*split_key(name)[0]}
        for seen in self._ledger.newest(lambda giver: giver.tool == tool):
            of, key = split_key(seen.label)
            is_key = key and (not of or not entity.isdisjoint(of) or not entity)
            is_bare = seen.listed or name_words(seen.label)[-1] in entity
            is_text = not seen.label and seen.text.strip() and not finds_nothing(seen.text)
            if seen.voice == "result" and not seen.echoes and (is_key or is_bare or is_text):
                return True
        return False

    def _next_lookup(self, name: str, links: Iterable[Link], spent: str) -> Advice:
        for link in links:
            tool = link.producer
            if tool in self._called and self._held_any(tool, name):
                return Advice(f"Take it from the result of {tool}, or ask the user.")
            is_untried = tool not in self._called and tool != self._tool and link.is_likely
            if is_untried and self._node(link).reads(link.with_arguments):
                stated = link.with_arguments
                arguments = self._at_hand(self._node(link), stated) | dict(stated)
                text = f"{spent} held none. Call {tool}{_shown(arguments)}, and take it from there."
                return Advice(text, (tool,), arguments)
        return Advice(f"{spent} held none. Ask the user for `{name}`.")

    def _own_result(self, name: str) -> Advice | None:
        """For an input that the tool itself gives when it is left out."""
        links = self._graph.links_into(self._tool, name)
        if not any(link.producer == self._tool for link in links):
            return None
        node = self._graph.nodes[self._tool]
        if name in required_of(node, node.operation_for(self._sound)):
            return None
        return Advice(f"Take it from an earlier result of {self._tool}, or leave it out.")

    def _chain(self, name: str) -> tuple[list[ChainStep], dict[str, Link]]:
        """The steps that lead to one input, and the link by which each feeds a later one."""
        have = [each for each in self._sound if each != name]
        *earlier, target = needs(self._graph, self._tool, have, include=[name]).steps
        feeding = {link.producer: link for link in target.links if link.input == name}
        wanted = set(feeding)
        for step in reversed(earlier):
            if step.tool in wanted:
                known = self._at_hand(self._graph.nodes[step.tool])
                for link in step.links:
                    if link.input not in known and link.producer not in self._called:
                        feeding.setdefault(link.producer, link)
                wanted.update(feeding, {o.before for o in step.after}.difference(self._called))
        return [step for step in earlier if step.tool in wanted], feeding

    def _node(self, link: Link) -> Node:
        return self._graph.nodes[link.producer]

    def _at_hand(self, node: Node, stated: Mapping[str, Any] | None = None) -> dict[str, Any]:
        """Values for what a lookup requires: from this call, or the only one that was seen."""
        required = required_of(node, node.operation_for(stated or {}))
        by_meaning = {
            meaning: value
            for name, value in self._sound.items()
            if could_be_key(value)
            for meaning in meanings_of([name], self._graph.links_into(self._tool, name))
        }
        found = {}
        for entry in node.inputs:
            if entry.name in required and entry.type not in ("array", "object"):
                meanings = meanings_of([entry.name], self._graph.links_into(node.slug, entry.name))
                if known := sorted(meanings & by_meaning.keys()):
                    found[entry.name] = by_meaning[known[0]]
                elif meanings and split_key(entry.name)[1] and (text := self._only(entry.name)):
                    is_number = entry.type in ("integer", "number") and text.isdecimal()
                    found[entry.name] = int(text) if is_number else text
        return found

    def _only(self, name: str) -> str:
        texts = {seen.text for seen in self._ledger.labelled(name) if not seen.echoes}
        return texts.pop() if len(texts) == 1 else ""


def _reads_of(node: Node) -> Iterator[tuple[dict[str, Any], list[str]]]:
    """The arguments that pick each of a tool's reads, and the inputs that it then requires."""
    if node.read_only and not node.operations:
        yield {}, node.required
    for operation in node.operations:
        stated = {
            name: fit[0]
            for name, fit in operation.when.items()
            if isinstance(fit, list | tuple) and fit
        }
        if node.reads(stated):
            yield stated, required_of(node, operation)


def _shown(arguments: Mapping[str, Any]) -> str:
    """A message may be logged, so it holds no credential."""
    shown = {name: each for name, each in arguments.items() if _may_show(name_words(name), each)}
    return f" with {json.dumps(shown, ensure_ascii=False, default=str)}" if shown else ""


def _may_show(words: Iterable[str], value: Any) -> bool:
    return _SECRETS.isdisjoint(words) and len(str(value)) <= _LONGEST_SHOWN
