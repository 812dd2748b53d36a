"""The chains of `needs`, followed on a Gitea that runs on loopback."""

import shutil
import subprocess
import sys
from pathlib import Path

SCORER = Path(__file__).resolve().parents[3] / "shared" / "live" / "score.py"


def main() -> int:
    """Options, such as -v for each chain, go to the scorer, which installs and stops the server."""
    if not SCORER.is_file():
        print("Skipped: ../shared/live is absent.")
        return 0
    if not shutil.which("micromamba"):
        print("Skipped: Gitea is installed with micromamba, which is not on the PATH.")
        return 0
    return subprocess.run([sys.executable, SCORER, "gitea", *sys.argv[1:]]).returncode


if __name__ == "__main__":
    sys.exit(main())
