"""A built folder as it was at a git revision."""

import os
import subprocess
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path
from tempfile import TemporaryDirectory

from tooldeps.errors import TooldepsError
from tooldeps.graph.write import GRAPH_FILE, PRECONDITIONS_FILE, TOOLS_FILE


@contextmanager
def built_folder(name: str, usual: Path) -> Iterator[Path]:
    """Give the folder of that name, or else a copy of `REVISION:FOLDER` or `REVISION:usual`."""
    if os.path.exists(name):  # noqa: PTH110 (it never raises)
        yield Path(name)
        return
    revision, _, given = name.partition(":")
    folder = Path(given or usual).absolute()
    # The folder may have gone since, and may lie in another repository than this one.
    start = next(each for each in (folder, *folder.parents) if each.is_dir())
    commit = _git(start, "rev-parse", "--verify", "--end-of-options", f"{revision}^{{commit}}")
    if commit is None:
        is_shallow = _git(start, "rev-parse", "--is-shallow-repository") == b"true\n"
        advice = f" This clone is shallow, so try `git fetch origin {revision}`." * is_shallow
        raise TooldepsError(f"{name}: neither a built folder nor a git revision.{advice}")
    label = f"{revision}:{given or usual}"
    with TemporaryDirectory() as copy:
        for file in (GRAPH_FILE, PRECONDITIONS_FILE, TOOLS_FILE):
            path = (folder / file).relative_to(start).as_posix()
            content = _git(start, "cat-file", "blob", f"{commit.decode().strip()}:./{path}")
            if content is not None:
                Path(copy, file).write_bytes(content)
            elif file != TOOLS_FILE:
                raise TooldepsError(f"{label}/{file}: it was not committed at that revision.")
        try:
            yield Path(copy)
        except TooldepsError as error:
            raise TooldepsError(str(error).replace(copy, label)) from None


def _git(folder: Path, *arguments: str) -> bytes | None:
    try:
        done = subprocess.run(["git", *arguments], cwd=folder, capture_output=True, check=False)
    except OSError:
        return None
    return None if done.returncode else done.stdout
