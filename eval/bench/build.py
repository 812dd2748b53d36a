"""Time and peak memory of the whole `tooldeps build` process, beside graph-tool-call."""

import argparse
import compileall
import filecmp
import importlib.util
import json
import shutil
import sys
import tempfile
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path

from _processes import Measure, measure_once, typical, verdict

ROOT = Path(__file__).resolve().parents[2]
CATALOG = ROOT.parent / "shared/catalogs/composio-20260403"
COPY_NAMES = ("", *["ALDER", "BIRCH", "CEDAR", "ELM", "FIR", "HAZEL", "LARCH", "MAPLE", "OAK"])
CASES = ("1x", "10x", "one-toolkit", "discovery")
# The peer reads no Composio dump, so it is handed the same files' tools in MCP's form.
PEER = """
import json, pathlib, sys
from graph_tool_call import ToolGraph
graph = ToolGraph()
graph.ingest_mcp_tools([
    {"name": t["slug"], "description": t["description"], "inputSchema": t["inputParameters"]}
    for path in sorted(pathlib.Path(sys.argv[1]).glob("*.json"))
    for t in json.loads(path.read_bytes())
])
graph.save(sys.argv[2])
"""


def renamed_copies() -> Iterator[tuple[str, str, list[dict]]]:
    """Each toolkit ten times over. Descriptions name the tools of their own copy."""
    for copy in COPY_NAMES:
        for path in sorted(CATALOG.glob("*.json")):
            text = path.read_text(encoding="utf-8")
            original = json.loads(text)[0]["toolkit"]["slug"].upper()
            yield copy, original, json.loads(text.replace(f"{original}_", f"{original}{copy}_"))


def write_ten_times(folder: Path) -> None:
    for copy, original, tools in renamed_copies():
        toolkit = f"{original}{copy}".lower()
        records = [{**tool, "toolkit": {"slug": toolkit}} for tool in tools]
        (folder / f"{toolkit}.json").write_text(json.dumps(records), encoding="utf-8")


def change_one_toolkit(folder: Path) -> None:
    """A new tool in the largest toolkit, and the one that the bundled rules are about."""
    tools = json.loads((folder / "github.json").read_bytes())
    tools.append({**tools[0], "slug": f"{tools[0]['slug']}_AGAIN"})
    (folder / "github.json").write_text(json.dumps(tools), encoding="utf-8")


def write_one_toolkit(folder: Path, count: int) -> None:
    """The hard case: every entity has several times its usual producers and consumers."""
    tools = [{**tool, "toolkit": {"slug": "all"}} for *_, copy in renamed_copies() for tool in copy]
    (folder / "all.json").write_text(json.dumps(tools[:count]), encoding="utf-8")


def build_command(source: Path, out: str = "ours") -> list[str]:
    return [sys.executable, "-m", "tooldeps", "build", str(source), "--out", out]


def in_another_process(work: Callable[..., None], *arguments: object) -> None:
    """A child's peak memory starts at its parent's, so this one must never hold a catalog."""
    with ProcessPoolExecutor(1) as pool:
        pool.submit(work, *arguments).result()


def show(name: str, *measures: Measure) -> None:
    cells = (f"{m.seconds:>10.2f}{m.cpu_seconds:>8.2f}{m.megabytes:>7.0f}" for m in measures)
    print(f"{name:<28}{''.join(cells)}", flush=True)


class Bench:
    def __init__(self, scratch: Path, with_peer: bool, runs: int) -> None:
        self.scratch = scratch
        self.with_peer = with_peer
        self.runs = runs
        self.verdicts: list[str] = []
        self.small: Measure | None = None

    def made(self, write: Callable[..., None], *arguments: int) -> Path:
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        in_another_process(write, folder, *arguments)
        return folder

    def first(self, command: list[str]) -> Measure:
        shutil.rmtree(self.scratch / "cache", ignore_errors=True)
        return measure_once(command, self.scratch)

    def compare(self, name: str, source: Path, runs: int = 1, peer: bool = True) -> list[Measure]:
        """Our first build and the peer's, taking turns so that both meet the same load."""
        rounds = []
        for _ in range(runs):
            rounds.append([self.first(build_command(source))])
            if peer and self.with_peer:
                command = [sys.executable, "-c", PEER, str(source), "peer.json"]
                rounds[-1].append(measure_once(command, self.scratch))
        measures = [typical(each) for each in zip(*rounds, strict=True)]
        show(name, *measures)
        return measures

    def target(self, what: str, value: float, most: float) -> None:
        self.verdicts.append(verdict(what, value, most))

    def composio(self) -> None:
        self.small, *peer = self.compare("Composio, 1,296 tools", CATALOG, self.runs)
        self.target("1x, MB", self.small.megabytes, 300)
        for theirs in peer:
            self.target("1x, time over the peer's", self.small.seconds / theirs.seconds, 0.75)

    def ten_times(self) -> None:
        source = self.made(write_ten_times)
        first, *peer = self.compare("Ten times that", source)
        self.target("10x, MB", first.megabytes, 1000)
        if self.small:
            self.target("10x, time over 1x", first.seconds / self.small.seconds, 12)
        for theirs in peer:
            self.target("10x, time over the peer's", first.seconds / theirs.seconds, 0.4)
        in_another_process(change_one_toolkit, source)
        again = measure_once(build_command(source), self.scratch)
        show("  after one of 20 changes", again)
        self.target("rebuild, time over a first build's", again.seconds / first.seconds, 0.3)
        self.first(build_command(source, "anew"))
        files = sorted(path.name for path in (self.scratch / "anew").iterdir())
        same, *_ = filecmp.cmpfiles(self.scratch / "ours", self.scratch / "anew", files, False)
        self.target("rebuild, files unlike a first build's", len(files) - len(same), 0)

    def one_toolkit(self) -> None:
        (small, *_), (large, *peer) = (
            self.compare(f"One toolkit of {count:,}", self.made(write_one_toolkit, count))
            for count in (2_500, 10_000)
        )
        growth = large.seconds / small.seconds
        self.target("one toolkit, time for 4x the tools (linear is 4, quadratic 16)", growth, 6)
        for theirs in peer:
            self.target("one toolkit, time over the peer's", large.seconds / theirs.seconds, 0.6)

    def discovery(self) -> None:
        from tooldeps.sources.google.bundled import documents_folder

        # The peer reads no discovery documents.
        (ours,) = self.compare("All discovery documents", documents_folder(), peer=False)
        self.target("discovery, MB", ours.megabytes, 2000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", choices=CASES, action="append", help="default: all")
    parser.add_argument("--no-peer", action="store_true", help="measure tooldeps alone")
    parser.add_argument("--runs", type=int, default=7, help="of the case 1x; default: 7")
    options = parser.parse_args()
    cases = set(options.case or CASES)
    if not CATALOG.is_dir() and cases != {"discovery"}:
        print("Skipped the Composio cases: ../shared is absent.")
        cases &= {"discovery"}
    has_peer = importlib.util.find_spec("graph_tool_call") is not None
    if not has_peer:
        print("Skipped the peer: graph-tool-call is not installed.")
    compileall.compile_dir(ROOT / "pipeline", quiet=1)  # as pip does for any installed package
    print(f"{'':<28}{'tooldeps':>25}{'graph-tool-call':>25}")
    print(f"{'':<28}" + f"{'seconds':>10}{'CPU':>8}{'MB':>7}" * 2)
    with tempfile.TemporaryDirectory() as scratch:
        bench = Bench(Path(scratch), has_peer and not options.no_peer, options.runs)
        if "1x" in cases:
            bench.composio()
        if "10x" in cases:
            bench.ten_times()
        if "one-toolkit" in cases:
            bench.one_toolkit()
        if "discovery" in cases:
            bench.discovery()
    print("", *bench.verdicts, sep="\n")


if __name__ == "__main__":
    main()
