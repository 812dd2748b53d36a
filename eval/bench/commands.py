"""Time of `tooldeps check` and `search --no-model` as whole processes, beside a release's."""

import argparse
import compileall
import shutil
import subprocess
import sys
import tempfile
from pathlib import Path

from _processes import Measure, measure_once, typical, verdict

ROOT = Path(__file__).resolve().parents[2]
CATALOG = ROOT.parent / "shared/catalogs/composio-20260403"
RELEASE = "8f795323e2011354ddb47295a389aabba560e3f4"  # 0.1.0
CALL = ["check", "GITHUB_DELETE_A_RELEASE", '{"owner": "octo", "repo": "site", "release_id": 4821}']
SEARCH = ["search", "reply to the latest email from my landlord", "--no-model"]
# A command's words, its exit status, and the most that it may take of the release's time.
CASES = {
    "check, allowed": ([*CALL, "--said", "Delete release 4821 of octo/site"], 0, 1.0),
    "check, blocked": ([*CALL, "--said", "Delete the last release of octo/site"], 1, 1.0),
    "search --no-model": (SEARCH, 0, 0.5),
    "  the first after a build": (SEARCH, 0, None),
}


class Contestant:
    """One tree of tooldeps with a graph of its own. Both run on this interpreter's libraries."""

    def __init__(self, tree: Path, folder: Path) -> None:
        self._code, self._folder = tree / "pipeline", folder
        folder.mkdir()
        compileall.compile_dir(self._code, quiet=1)  # as pip does for any installed package
        self.run(["build", str(CATALOG), "--out", "output"])

    def run(self, words: list[str], exit_status: int = 0, *, cached: bool = True) -> Measure:
        if not cached:
            shutil.rmtree(self._folder / "cache", ignore_errors=True)
        command = [sys.executable, "-m", "tooldeps", *words]
        return measure_once(
            command, self._folder, exit_status=exit_status, PYTHONPATH=str(self._code)
        )


def unpacked(revision: str, folder: Path) -> Path | None:
    archive = folder.with_suffix(".tar")
    command = ["git", "-C", str(ROOT), "archive", "-o", str(archive), revision]
    if not shutil.which("git") or subprocess.run(command, capture_output=True).returncode:
        return None
    shutil.unpack_archive(archive, folder)
    return folder


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--against", default=RELEASE, metavar="REVISION")
    parser.add_argument("--runs", type=int, default=7)
    options = parser.parse_args()
    if not CATALOG.is_dir():
        print("Skipped: ../shared is absent.")
        return
    with tempfile.TemporaryDirectory() as scratch:
        contestants = [Contestant(ROOT, Path(scratch, "ours"))]
        if release := unpacked(options.against, Path(scratch, "release")):
            contestants.append(Contestant(release, Path(scratch, "theirs")))
        else:
            print(f"Skipped the release: git has no revision {options.against} here.")
        print(f"{f'Median of {options.runs}, in turns':<28}{'this tree':>18}{'the release':>18}")
        print(f"{'':<28}" + f"{'seconds':>10}{'CPU':>8}" * 2)
        verdicts = []
        for name, (words, exit_status, most) in CASES.items():
            rounds = [
                [each.run(words, exit_status, cached=most is not None) for each in contestants]
                for _ in range(1 + options.runs)  # the first warms every cache
            ]
            ours, *theirs = measures = [typical(each) for each in zip(*rounds[1:], strict=True)]
            cells = "".join(f"{each.seconds:>10.2f}{each.cpu_seconds:>8.2f}" for each in measures)
            print(f"{name:<28}{cells}", flush=True)
            if most and theirs:
                share = ours.seconds / theirs[0].seconds
                verdicts.append(verdict(f"{name}, time over the release's", share, most))
    print("", *verdicts, sep="\n")


if __name__ == "__main__":
    main()
