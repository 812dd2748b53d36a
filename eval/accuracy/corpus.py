"""Score the locked fifth of the corpus: catalogs that were not fitted on, and whose misses nobody
read. It prints totals only, so that they stay unread."""

import json
import subprocess
import sys
import tempfile
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1] / "fit"))
from examples import CORPUS, is_locked


def main() -> int:
    if not CORPUS.is_dir():
        print("Skipped: ../shared is absent.")
        return 0
    with tempfile.TemporaryDirectory() as folder:
        for name in ("mcp", "connectors"):
            Path(folder, name).symlink_to(CORPUS / name)
        for labels in CORPUS.glob("*.jsonl"):
            lines = labels.read_text().splitlines()
            locked = (line for line in lines if is_locked(json.loads(line)["catalog"]))
            Path(folder, labels.name).write_text("\n".join(locked))
        return subprocess.run([sys.executable, CORPUS / "score.py", folder]).returncode


if __name__ == "__main__":
    sys.exit(main())
