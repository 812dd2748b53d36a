"""One build, from sources to a graph."""

import logging
import os
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import AbstractContextManager, nullcontext
from dataclasses import dataclass, field
from functools import cached_property
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, Literal, Self

from tooldeps.builder.assemble import build_graph
from tooldeps.builder.part_cache import PartCache
from tooldeps.builder.rule_effects import RuleEffect, rule_effects
from tooldeps.catalog import Catalog
from tooldeps.config import Config
from tooldeps.errors import TooldepsError
from tooldeps.evidence.documents import is_claimed, match_attachments
from tooldeps.evidence.rules.rule_file import RuleSet, load_rules
from tooldeps.graph.model import Graph
from tooldeps.graph.write import (
    GRAPH_FILE,
    PRECONDITIONS_FILE,
    TOOLS_FILE,
    render_artifacts,
    write_graph,
)
from tooldeps.sources.load import Source, Sources, listed_sources, load_catalog
from tooldeps.sources.mcp_lists import SavedLists
from tooldeps.sources.reading import FetchDisplay
from tooldeps.sources.table import SOURCES_HELP
from tooldeps.storage.files import read_text
from tooldeps.support.quoting import visible

if TYPE_CHECKING:
    from tooldeps.evidence.model.ask import ModelMatcher
    from tooldeps.evidence.model.report import ModelReport
    from tooldeps.evidence.observed.reading import Observations
    from tooldeps.evidence.traces import TraceReport

_MOST_NAMED = 10
_MOST_STALE = 5

PathLike = str | os.PathLike[str]
# Given the number of tools, opens a display and yields the function that advances it.
Progress = Callable[[int], AbstractContextManager[Callable[[int], None] | None]]

logger = logging.getLogger("tooldeps")


@dataclass(frozen=True, slots=True, kw_only=True)
class BuildOptions:
    rules: Sequence[Path] = ()
    bundled_rules: bool = True
    versions: Mapping[str, str] | None = None
    refresh: bool = False
    strict: bool = False
    traces: Sequence[Path] = ()
    observed: Sequence[Path] = ()
    model: str | None = None
    api_base: str | None = None
    answers: Path | None = None
    replies: Sequence[Path] = ()
    questions: Path | None = None
    save_answers: bool = True
    concurrency: int = 4
    max_calls: int = 500
    timeout: float = 120
    mcp_lists: SavedLists | None = None
    fork: bool = False  # whether toolkits may be spread over worker processes
    cache: Literal["off", "read", "write"] = "off"

    @classmethod
    def from_config(cls, config: Config) -> Self:
        return cls(
            rules=config.rules,
            versions=config.versions,
            traces=config.traces,
            observed=config.observed,
            model=config.model,
            answers=config.answers,
            fork=True,
            cache="write",
        )


@dataclass(frozen=True)
class BuildResult:
    catalog: Catalog
    graph: Graph
    traces: "TraceReport | None" = None
    model: "ModelReport | None" = None
    rules: RuleSet = field(default_factory=RuleSet)
    observed: "Observations | None" = None
    questions: str = ""  # for a model, where they were asked for

    @cached_property
    def rule_effects(self) -> list[RuleEffect]:
        return rule_effects(self.graph, self.rules)

    @property
    def warnings(self) -> list[str]:
        reports = [report for report in (self.traces, self.observed, self.model) if report]
        return [*self.catalog.warnings, *(text for report in reports for text in report.warnings)]

    @property
    def source_notes(self) -> list[str]:
        return [*(f"set aside {line}" for line in _set_aside_lines(self.catalog)), *self.warnings]

    @property
    def notes(self) -> list[str]:
        """Everything that a person should hear about, one line each."""
        stale = _stale_lines(self.graph.stale_rules)
        return [*self.source_notes, *(f"stale rule: {line}" for line in stale)]


def build(
    sources: Sources,
    *,
    out: PathLike | None = None,
    rules: PathLike | Sequence[PathLike] = (),
    bundled_rules: bool = True,
    versions: Mapping[str, str] | None = None,
    refresh: bool = False,
    strict: bool = False,
    descriptions: bool = False,
    traces: PathLike | Sequence[PathLike] = (),
    observed: PathLike | Sequence[PathLike] = (),
    model: str | None = None,
    api_base: str | None = None,
    answers: PathLike | None = None,
    fork: bool = False,
    cache: bool = False,
) -> Graph:
    """Build the graph of one or more catalogs, and write its artifacts if `out` is given.

    A source is a path, a `scheme:` name, or tools in memory: dicts, SDK objects, functions.
    The options are those of `tooldeps build`. Tools that were set aside, stale rules and
    questions that a model did not answer are logged as warnings to the `tooldeps` logger, and so
    is a model's cost, before the first call.
    With `fork`, a large build on Linux spreads its toolkits over worker processes.
    With `cache`, it takes unchanged toolkits from the cache folder, as the command does.
    """
    options = BuildOptions(
        rules=[Path(path) for path in _listed(rules)],
        bundled_rules=bundled_rules,
        versions=versions,
        refresh=refresh,
        strict=strict,
        traces=[Path(path) for path in _listed(traces)],
        observed=[Path(path) for path in _listed(observed)],
        model=model,
        api_base=api_base,
        answers=None if answers is None else Path(answers),
        fork=fork,
        cache="write" if cache else "off",
    )
    listed = listed_sources(sources)
    if out is not None:
        protect_sources(listed, Path(out))
    result = run_build(listed, options)
    for note in result.notes:
        logger.warning("%s", note)
    if out is not None:
        write_graph(result.graph, Path(out), descriptions=descriptions)
    return result.graph


def run_build(
    sources: Sequence[Source],
    options: BuildOptions,
    progress: Progress | None = None,
    display: FetchDisplay | None = None,
) -> BuildResult:
    """Build in memory. No artifact is touched, so a failure here loses nothing."""
    if not sources:
        raise TooldepsError(
            f"Nothing to build. Name a SOURCE ({SOURCES_HELP}), or set `sources` in tooldeps.toml."
        )
    rules = load_rules(options.rules, bundled=options.bundled_rules)
    matcher = _model_matcher(options)
    catalog = load_catalog(
        sources,
        refresh=options.refresh,
        versions=options.versions,
        display=display,
        claims=is_claimed,
        mcp_lists=options.mcp_lists,
    )
    _require_usable(catalog, sources, options.strict)
    stated, catalog = match_attachments(catalog)
    traces = _trace_report(options.traces, catalog)
    seen = _observations(options.observed, catalog)
    recorded = [each for report in (traces, seen) if report for each in report.evidence]
    with progress(len(catalog.tools)) if progress else nullcontext() as advance:
        graph = build_graph(
            catalog.tools,
            rules=rules,
            observed=[*stated, *recorded],
            shapes=seen.shapes if seen else (),
            ask=matcher.ask if matcher else None,
            progress=advance,
            fork=options.fork,
            cache=None if options.cache == "off" else PartCache(writes=options.cache == "write"),
        )
    if matcher and options.save_answers:
        matcher.save_answers()
    report = matcher.report if matcher else None
    questions = matcher.questions_text() if matcher and options.questions else ""
    return BuildResult(catalog, graph, traces, report, rules, seen, questions)


def protect_sources(sources: Sequence[Source], folder: Path) -> None:
    """Refuse to write over a catalog, as `build tools.json --out .` would."""
    places = {os.path.realpath(str(source)) for source in sources}
    for name in (TOOLS_FILE, GRAPH_FILE):
        target = Path(os.path.realpath(folder / name))
        is_read = not places.isdisjoint(map(str, (target, *target.parents)))
        if is_read and target.is_file() and '"formatVersion"' not in read_text(target)[:100]:
            raise TooldepsError(
                f"{folder / name}: the build would overwrite this source. Choose another --out."
            )


def outdated_artifacts(graph: Graph, folder: Path, *, descriptions: bool = False) -> list[Path]:
    """The committed artifacts in `folder` that are missing or differ from this graph's."""
    rendered = render_artifacts(graph, descriptions=descriptions)
    return [
        folder / name
        for name in (GRAPH_FILE, PRECONDITIONS_FILE)
        if not _holds(folder / name, "".join(rendered[name]))
    ]


def _holds(path: Path, text: str) -> bool:
    as_written = text.encode(errors="backslashreplace").decode()
    return path.is_file() and read_text(path).replace("\r\n", "\n") == as_written


def _listed(paths: PathLike | Sequence[PathLike]) -> list[str | Path]:
    several = [paths] if isinstance(paths, str | os.PathLike) else paths
    return [path if isinstance(path, str) else Path(path) for path in several]


def _set_aside_lines(catalog: Catalog) -> list[str]:
    return [f"{tool.name} ({tool.source}): {tool.reason}" for tool in catalog.set_aside]


def _stale_lines(stale_rules: Sequence[str]) -> Iterator[str]:
    """A few of each file: against another version of a catalog, dozens go stale at once."""
    for file, group in groupby(stale_rules, key=lambda rule: rule.partition(": ")[0]):
        rules = list(group)
        yield from rules[:_MOST_STALE]
        if unnamed := len(rules[_MOST_STALE:]):
            yield f"{file}: and {unnamed} more, listed in {GRAPH_FILE} under staleRules"


def _require_usable(catalog: Catalog, sources: Sequence[Source], strict: bool) -> None:
    lines = _set_aside_lines(catalog)
    if len(lines) > _MOST_NAMED:
        lines[_MOST_NAMED:] = [f"and {len(lines) - _MOST_NAMED} more"]
    causes = "".join(f"\n  {visible(line)}" for line in lines)
    if not catalog.tools:
        names = ", ".join(map(str, sources))
        raise TooldepsError(f"{names}: no usable tool was found, so nothing was built.{causes}")
    if strict and causes:
        raise TooldepsError(f"The build is strict, and these tools cannot be read:{causes}")


def _trace_report(paths: Sequence[Path], catalog: Catalog) -> "TraceReport | None":
    if not paths:
        return None
    from tooldeps.evidence.traces import match_traces

    return match_traces(paths, catalog.tools)


def _observations(paths: Sequence[Path], catalog: Catalog) -> "Observations | None":
    if not paths:
        return None
    from tooldeps.evidence.observed.reading import read_observations

    return read_observations(paths, catalog.tools)


def _model_matcher(options: BuildOptions) -> "ModelMatcher | None":
    if options.replies and not options.answers:
        raise TooldepsError("--replies needs --answers FILE, where the answers are kept.")
    if not (options.model or options.answers or options.questions):
        return None
    from tooldeps.clients.chat_model import ModelClient
    from tooldeps.evidence.model.ask import ModelMatcher

    client = None
    if options.model:
        client = ModelClient(
            options.model,
            api_base=options.api_base,
            max_calls=options.max_calls,
            timeout=options.timeout,
        )
    return ModelMatcher(
        client,
        answers=options.answers,
        replies=options.replies,
        may_be_new=bool(options.model or options.replies or options.questions),
        concurrency=options.concurrency,
        announce=logger.warning,
    )
