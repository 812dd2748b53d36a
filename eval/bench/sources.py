"""CPU time and peak memory of reading catalogs, each in a fresh process."""

import json
import subprocess
import sys
from pathlib import Path

from tooldeps.sources.google.bundled import documents_folder

CATALOGS = Path(__file__).resolve().parents[3] / "shared/catalogs"
RUNS = 3
# The collector is off, as it is during a build.
READER = """
import gc, json, resource, sys, time
from tooldeps.sources import load_catalog
gc.disable()
start = time.process_time()
count = len(load_catalog([sys.argv[1]]).tools)
peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
print(json.dumps([time.process_time() - start, count, peak]))
"""


def measure(source: str | Path) -> tuple[float, int, float]:
    command = [sys.executable, "-c", READER, str(source)]
    seconds, tools, peak = min(json.loads(subprocess.check_output(command)) for _ in range(RUNS))
    return seconds, tools, peak / (2**20 if sys.platform == "darwin" else 2**10)


def main() -> None:
    cases = {
        "Composio, JSON": CATALOGS / "composio-20260403",
        "Asana, YAML": CATALOGS / "openapi/asana.yaml",
        "google:workspace": "google:workspace",
        "All discovery documents": documents_folder(),
    }
    print(f"{'Reading':<24} {'tools':>7} {'CPU s':>7} {'peak MB':>8}")
    for name, source in cases.items():
        if isinstance(source, Path) and not source.exists():
            print(f"{name:<24} skipped: ../shared is absent")
            continue
        seconds, tools, megabytes = measure(source)
        print(f"{name:<24} {tools:>7,} {seconds:>7.2f} {megabytes:>8.0f}")


if __name__ == "__main__":
    main()
