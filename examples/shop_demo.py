"""Ship Ada's bookcase by van: two lookups side by side, a pause, a resume, and a changed row.

It runs the real commands, each in a process of its own, in a folder that it then removes.
"""

import json
import os
import shlex
import subprocess
import sys
import tempfile
from contextlib import chdir
from pathlib import Path

import shop

ADA = 11


def tooldeps(*arguments: str) -> str:
    command = [sys.executable, "-m", "tooldeps", *arguments]
    result = subprocess.run(command, stdin=subprocess.DEVNULL, stdout=subprocess.PIPE, text=True)
    if result.returncode and not result.stdout:  # a paused run exits 1 too, but has a report
        sys.exit(result.returncode)
    return result.stdout


def show(*arguments: str) -> None:
    print(f"\n$ tooldeps {shlex.join(arguments)}", flush=True)
    print(tooldeps(*arguments), end="", flush=True)


def main() -> None:
    print("Before:", shop.list_orders(ADA)[1])
    source = ["--source", "python:shop"]
    values = ["--arg", "name=Ada", "--arg", "vehicle=van"]
    show("plan", "--tool", "ship_order", *values, *source, "--out", "plan.json")
    show("run", "plan.json", *source)
    run_id = json.loads(tooldeps("runs", "--json"))["runs"][0]["id"]
    show("resume", run_id, "the bookcase")
    show("resume", run_id, "yes")
    print("\nAfter:", shop.list_orders(ADA)[1])


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as folder, chdir(folder):
        Path("shop.py").write_text(Path(shop.__file__).read_text(encoding="utf-8"), "utf-8")
        os.environ.update(SHOP_DB="shop.db", TOOLDEPS_RUNS="runs", TOOLDEPS_CACHE="cache")
        main()
