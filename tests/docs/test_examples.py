"""The manual's examples print what it shows. docs/development.md states the convention."""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from support.manual import PAGES, ROOT, blocks

FILE_NAME = re.compile(r"# ([\w./-]+\.(?:py|toml|yaml|txt))\n")
SKETCH = "# Sketch"


class Reader:
    """Someone at a shell in a new clone, with no key, no search model and nothing beside it."""

    def __init__(self, home):
        self.folder = home / "tooldeps"
        self.status = 0
        self._where = home / "where"
        tracked = subprocess.check_output(["git", "ls-files", "-z"], cwd=ROOT, text=True)
        for name in tracked.split("\0"):
            if (ROOT / name).is_file() and not name.startswith(("tests/", "pipeline/")):
                (self.folder / name).parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(ROOT / name, self.folder / name)
        (self.folder / ".venv").symlink_to(sys.prefix)
        self._environment = {
            "PATH": f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}",
            "HOME": str(home),
            "LANG": "C.UTF-8",
            "PYTHONUNBUFFERED": "1",
            "TOOLDEPS_SEARCH_MODEL": "off",
            **{f"GIT_{who}_NAME": "Reader" for who in ("AUTHOR", "COMMITTER")},
            **{f"GIT_{who}_EMAIL": "reader@example.com" for who in ("AUTHOR", "COMMITTER")},
        }

    def enter(self, command):
        """What a command prints. Its folder and its exit status carry over to the next."""
        keep_folder = shlex.quote(f"pwd > {shlex.quote(str(self._where))}")
        done = subprocess.run(
            ["bash", "-c", f"trap {keep_folder} EXIT; (exit {self.status})\n{command}"],
            cwd=self.folder,
            env=self._environment,
            stdin=subprocess.DEVNULL,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            encoding="utf-8",
            timeout=600,
        )
        self.folder, self.status = Path(self._where.read_text().strip()), done.returncode
        return done.stdout


def fits(shown, printed):
    """`...` stands for any text within a line, or alone on a line for any number of lines."""
    pattern = "".join(
        r"(?:.*\n)*"
        if line.strip() == "..."
        else ".*".join(map(re.escape, line.split("..."))) + "\n"
        for line in tidy(shown).splitlines()
    )
    return re.fullmatch(pattern, tidy(printed)) is not None


def tidy(text):
    return "".join(f"{line.rstrip()}\n" for line in text.rstrip().splitlines())


def commands_in(block):
    assert block.startswith("$ "), f"A console block starts with a command:\n{block}"
    for entry in re.split(r"^\$ ", block, flags=re.MULTILINE)[1:]:
        command, shown = re.split(r"(?<!\\)\n", entry, maxsplit=1)
        yield command, shown


def faults_of(page, reader):
    found = blocks(page)
    for block, following in zip(found, [*found[1:], None], strict=False):
        place = f"{page.name}:{block.map[0] + 1}"
        if named := FILE_NAME.match(block.content):
            (reader.folder / named[1]).parent.mkdir(parents=True, exist_ok=True)
            (reader.folder / named[1]).write_text(block.content, encoding="utf-8")
        elif block.info == "console":
            for command, shown in commands_in(block.content):
                printed = reader.enter(command)
                if not fits(shown, printed) or (reader.status and shown.strip() in ("", "...")):
                    yield f"{place}: `{command}` exited with {reader.status}, after:\n{printed}"
        elif block.info == "python" and not block.content.startswith(SKETCH):
            printed = reader.enter(f"python -c {shlex.quote(block.content)}")
            shown = following.content if following and is_output(following, block) else "..."
            if reader.status or not fits(shown, printed):
                yield f"{place}: the Python exited with {reader.status}, after:\n{printed}"


def is_output(block, of):
    return block.info == "text" and block.map[0] <= of.map[1] + 1


def has_examples(page):
    return any(block.info in ("console", "python") for block in blocks(page))


@pytest.mark.parametrize("page", list(filter(has_examples, PAGES)), ids=lambda page: page.name)
def test_the_examples_print_what_the_page_shows(page, tmp_path):
    faults = list(faults_of(page, Reader(tmp_path)))
    assert not faults, "\n".join(faults)


def test_a_wrong_example_is_noticed(tmp_path):
    examples = [
        ("```yaml\n# a.yaml\nb: 1\n```", True),
        ("```console\n$ cat a.yaml\n...\nb: ...\n$ cd docs\n$ basename \\\n $PWD\ndocs\n```", True),
        ("```console\n$ echo no; false\nno\n$ echo $?\n1\n```", True),
        ("```console\n$ echo one\ntwo\n```", False),
        ("```console\n$ echo one; echo two\no...\n```", False),
        ("```console\n$ cat ../output/tools.json\n...\n```", False),
        ("```python\nprint(1)\n```\n\n```text\n1\n```", True),
        ("```python\nprint(1)\n```\n\n```text\n2\n```", False),
        ("```python\nassert False\n```", False),
        ("```python\n# Sketch: it needs a key.\nassert False\n```", True),
    ]
    reader, page = Reader(tmp_path), tmp_path / "page.md"
    for text, is_right in examples:
        page.write_text(text)
        assert (not list(faults_of(page, reader))) == is_right, text
