"""Resolves a tool's name however it is written, and splits names into comparable words."""

import re
from collections import defaultdict
from collections.abc import Callable, Iterable
from functools import cached_property, lru_cache

from tooldeps.errors import TooldepsError, did_you_mean
from tooldeps.language.lexicon import ABBREVIATIONS
from tooldeps.language.prefixes import NamedTool, common_prefix
from tooldeps.language.words import MAX_NAME, Phrase, singular, split_words
from tooldeps.support.grouping import grouped

# Clients put the server's name before a tool's, and models their own namespace.
_CLIENT_PREFIX = re.compile(r"mcp[_:.-]|(?:functions|default_api|tools)\.")
_PREFIX_END = re.compile(r"[_.:/-]+")


@lru_cache(maxsize=65536)
def name_words(name: str) -> Phrase:
    """One spelling for `threadIds`, `thread_id` and `Thread-ID`. Digits stay."""
    words = map(singular, split_words(name))
    return tuple(full for word in words for full in ABBREVIATIONS.get(word, (word,))) or (name,)


class ToolNames:
    """Tools by slug, else by the catalog's own name, else by either in another naming habit.

    A person may also leave out the toolkit's prefix, which `typed` allows. A call may not:
    `send_email` could well be a tool that is not in the graph.
    """

    def __init__(self, tools: Iterable[NamedTool]) -> None:
        self._tools = {tool.slug: tool for tool in tools}

    def candidates(self, name: str, *, typed: bool = False) -> list[str]:
        """The slugs that fit the name best, deprecated ones last."""
        if name in self._tools:
            return [name]
        found = self._by_own_name.get(name) or self._by_letters.get(_letters(name))
        found = found or (self._by_short_name.get(_letters(name)) if typed else None)
        return list(found or self._behind_prefix(name))

    def _behind_prefix(self, name: str) -> list[str]:
        """For `mcp__server__tool`, `mcp_server_tool`, `server__tool` and `toolkit.tool`."""
        is_marked = bool(_CLIENT_PREFIX.match(name))
        for cut in _PREFIX_END.finditer(name, 1, MAX_NAME):
            server, rest = _letters(name[: cut.start()]), name[cut.end() :]
            found = self._by_own_name.get(rest) or self._by_letters.get(_letters(rest), [])
            named = [slug for slug in found if server.endswith(_letters(self._tools[slug].toolkit))]
            if named and (is_marked or server == _letters(self._tools[named[0]].toolkit)):
                return named
            if found and (cut[0] == "__" or (is_marked and "__" not in name)):
                return found
        return []

    def find(self, name: str, *, typed: bool = False) -> str | None:
        """The slug, or None if the name fits no tool or several."""
        found = self.candidates(name, typed=typed)
        return found[0] if len(found) == 1 else None

    def require(self, name: str, *, typed: bool = False) -> str:
        if (slug := self.find(name, typed=typed)) is not None:
            return slug
        raise TooldepsError(self.why_not(name, typed=typed))

    def why_not(self, name: str, *, typed: bool = False) -> str:
        """What to tell someone whose name `find` refused."""
        if found := self.candidates(name, typed=typed):
            return f"{name!r} could be {' or '.join(found)}. Name one in full."
        return f"No tool is named {name!r}.{did_you_mean(name, self._tools)}"

    @cached_property
    def prefixes(self) -> dict[str, Phrase]:
        """The words that open the names of each toolkit."""
        toolkits = grouped((tool.toolkit, tool) for tool in self._tools.values())
        return {toolkit: common_prefix(tools) for toolkit, tools in toolkits.items()}

    @cached_property
    def _by_own_name(self) -> dict[str, list[str]]:
        return self._index(lambda tool: [tool.local_name])

    @cached_property
    def _by_letters(self) -> dict[str, list[str]]:
        return self._index(lambda tool: map(_letters, (tool.slug, tool.local_name, tool.operation)))

    @cached_property
    def _by_short_name(self) -> dict[str, list[str]]:
        def short_names(tool: NamedTool) -> Iterable[str]:
            words = split_words(tool.local_name)
            for prefix in (self.prefixes[tool.toolkit], split_words(tool.toolkit)):
                if words[: len(prefix)] == prefix and len(words) > len(prefix) + 1:
                    yield _letters("".join(words[len(prefix) :]))

        return self._index(short_names)

    def _index(self, names_of: Callable[[NamedTool], Iterable[str]]) -> dict[str, list[str]]:
        index = defaultdict(list)
        for tool in sorted(self._tools.values(), key=lambda tool: tool.deprecated):
            for name in set(names_of(tool)) - {""}:
                index[name].append(tool.slug)
        return index


def _letters(name: str) -> str:
    """Plurals stay, since `get_user` and `get_users` are two tools."""
    return "".join(filter(str.isalnum, name.casefold()))
