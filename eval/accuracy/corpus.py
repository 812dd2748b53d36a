"""Score the locked fifth of the corpus: catalogs that were not fitted on, and whose misses nobody
read. It prints totals only, so that they stay unread.

A sample of them has a model's answers in eval/answers/, and is scored with and without those.
"""

import json
import logging
import runpy
import sys
import tempfile
from collections.abc import Callable
from pathlib import Path
from unittest.mock import patch

import tooldeps

sys.path.insert(0, str(Path(__file__).parents[1] / "fit"))
from examples import CORPUS, is_locked

ANSWERS = Path(__file__).parents[1] / "answers"


def answers_of(catalog: str | Path) -> Path:
    return ANSWERS / f"{Path(catalog).stem}.jsonl"


def is_answered(catalog: str) -> bool:
    return is_locked(catalog) and answers_of(catalog).exists()


def figures(keep: Callable[[str], bool], *, with_model: bool = False) -> dict[str, float]:
    """The corpus's own scorer, on the catalogs that `keep` accepts."""
    scorer, plain_build = runpy.run_path(str(CORPUS / "score.py")), tooldeps.build

    def build(sources, **options):
        answers = answers_of(sources[0]) if with_model else None
        return plain_build(sources, answers=answers, **options)

    with tempfile.TemporaryDirectory() as folder, patch("tooldeps.build", build):
        for name in ("mcp", "connectors"):
            Path(folder, name).symlink_to(CORPUS / name)
        for labels in CORPUS.glob("*.jsonl"):
            lines = labels.read_text().splitlines()
            kept = (line for line in lines if keep(json.loads(line)["catalog"]))
            Path(folder, labels.name).write_text("\n".join(kept))
        return scorer["mcp"](Path(folder), []) | scorer["connectors"](Path(folder), [])


def main() -> None:
    if not CORPUS.is_dir():
        print("Skipped: ../shared is absent.")
        return
    logging.getLogger("tooldeps").setLevel(logging.ERROR)
    columns = {
        "locked fifth": figures(is_locked),
        "sample": figures(is_answered),
        "with a model": figures(is_answered, with_model=True),
    }
    print(" " * 42 + "".join(f"{name:>14}" for name in columns))
    for row in columns["sample"]:
        print(f"{row:42}" + "".join(f"{each[row]:14}" for each in columns.values()))


if __name__ == "__main__":
    main()
