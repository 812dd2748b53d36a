"""Time and peak memory of the whole `tooldeps build` process, beside graph-tool-call."""

import argparse
import compileall
import importlib.util
import json
import os
import statistics
import subprocess
import sys
import tempfile
import threading
import time
from collections.abc import Callable, Iterator
from concurrent.futures import ProcessPoolExecutor
from dataclasses import dataclass
from pathlib import Path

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


@dataclass(frozen=True)
class Measure:
    seconds: float
    cpu_seconds: float
    megabytes: float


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


def write_one_toolkit(folder: Path, count: int) -> None:
    """The hard case: every entity has several times its usual producers and consumers."""
    tools = [{**tool, "toolkit": {"slug": "all"}} for *_, copy in renamed_copies() for tool in copy]
    (folder / "all.json").write_text(json.dumps(tools[:count]), encoding="utf-8")


def tree_megabytes(pid: int) -> float:
    """A process with its workers, shared pages counted once. Zero if it has none, or off Linux."""
    try:
        pids = [pid]
        for parent in pids:
            for listing in Path(f"/proc/{parent}/task").glob("*/children"):
                pids += map(int, listing.read_text().split())
        rollups = [Path(f"/proc/{each}/smaps_rollup") for each in pids if len(pids) > 1]
        return sum(int(path.read_text().split("Pss:")[1].split()[0]) for path in rollups) / 1024
    except (OSError, IndexError):
        return 0  # a worker ended while it was being read


def measure_once(command: list[str], folder: Path) -> Measure:
    samples, done = [0.0], threading.Event()

    def watch() -> None:
        while not done.wait(0.1):
            samples.append(tree_megabytes(process.pid))

    with (folder / "log").open("w") as log:
        start = time.perf_counter()
        process = subprocess.Popen(command, cwd=folder, stdout=log, stderr=log)
        threading.Thread(target=watch, daemon=True).start()
        _, status, usage = os.wait4(process.pid, 0)
        seconds = time.perf_counter() - start
    done.set()
    process.returncode = os.waitstatus_to_exitcode(status)
    if process.returncode:
        sys.exit(f"error: a build failed:\n{(folder / 'log').read_text()[-2000:]}")
    largest = usage.ru_maxrss / (2**20 if sys.platform == "darwin" else 2**10)
    return Measure(seconds, usage.ru_utime + usage.ru_stime, max(largest, *samples))


def typical(runs: tuple[Measure, ...]) -> Measure:
    return Measure(
        statistics.median(run.seconds for run in runs),
        statistics.median(run.cpu_seconds for run in runs),
        max(run.megabytes for run in runs),
    )


class Bench:
    def __init__(self, scratch: Path, with_peer: bool) -> None:
        self.scratch = scratch
        self.with_peer = with_peer
        self.verdicts: list[str] = []

    def made(self, write: Callable[..., None], *arguments: int) -> Path:
        """Write a catalog in another process: a child's peak memory starts at its parent's."""
        folder = Path(tempfile.mkdtemp(dir=self.scratch))
        with ProcessPoolExecutor(1) as pool:
            pool.submit(write, folder, *arguments).result()
        return folder

    def compare(self, name: str, source: Path, runs: int = 1, peer: bool = True) -> list[Measure]:
        """Ours and then the peer's, taking turns so that both meet the same load."""
        commands = [[sys.executable, "-m", "tooldeps", "build", str(source), "--out", "ours"]]
        if peer and self.with_peer:
            commands.append([sys.executable, "-c", PEER, str(source), "peer.json"])
        rounds = [[measure_once(each, self.scratch) for each in commands] for _ in range(runs)]
        measures = [typical(each) for each in zip(*rounds, strict=True)]
        cells = (f"{m.seconds:>10.2f}{m.cpu_seconds:>8.2f}{m.megabytes:>7.0f}" for m in measures)
        print(f"{name:<28}{''.join(cells)}", flush=True)
        return measures

    def target(self, what: str, value: float, most: float) -> None:
        verdict = "met   " if value <= most else "MISSED"
        self.verdicts.append(f"{verdict} {what}: {value:,.2f} (at most {most:,g})")

    def composio(self, ten_times: bool) -> None:
        ours, *peer = self.compare("Composio, 1,296 tools", CATALOG, runs=7)
        self.target("1x, MB", ours.megabytes, 300)
        for theirs in peer:
            self.target("1x, time over the peer's", ours.seconds / theirs.seconds, 1)
        if ten_times:
            large, *peer = self.compare("Ten times that", self.made(write_ten_times))
            self.target("10x, time over 1x", large.seconds / ours.seconds, 12)
            self.target("10x, MB", large.megabytes, 1000)
            for theirs in peer:
                self.target("10x, time over the peer's", large.seconds / theirs.seconds, 0.5)

    def one_toolkit(self) -> None:
        small, large = (
            self.compare(f"One toolkit of {count:,}", self.made(write_one_toolkit, count))[0]
            for count in (2_500, 10_000)
        )
        growth = large.seconds / small.seconds
        self.target("one toolkit, time for 4x the tools (linear is 4, quadratic 16)", growth, 6)

    def discovery(self) -> None:
        from tooldeps.sources.google.bundled import documents_folder

        # The peer reads no discovery documents.
        (ours,) = self.compare("All discovery documents", documents_folder(), peer=False)
        self.target("discovery, MB", ours.megabytes, 2000)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--case", choices=CASES, action="append", help="default: all")
    parser.add_argument("--no-peer", action="store_true", help="measure tooldeps alone")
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
        bench = Bench(Path(scratch), has_peer and not options.no_peer)
        if cases & {"1x", "10x"}:
            bench.composio(ten_times="10x" in cases)
        if "one-toolkit" in cases:
            bench.one_toolkit()
        if "discovery" in cases:
            bench.discovery()
    print("", *bench.verdicts, sep="\n")


if __name__ == "__main__":
    main()
