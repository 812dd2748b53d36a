"""Kills, rival writers, full disks and names that break lines."""

import os
import resource
import signal
import subprocess
import sys
import threading

import pytest

from support.catalogs import DESK, save, tool
from tooldeps import TooldepsError
from tooldeps.storage import files
from tooldeps.storage.files import write_atomically

linux_only = pytest.mark.skipif(sys.platform != "linux", reason="it needs Linux")

STUCK_BUILD = """
import os, time, tooldeps
from tooldeps.builder import assemble, workers

def stuck(*_, **__):
    os.write(1, b"surveying\\n")
    time.sleep(600)

assemble.part_of, workers._forkable_cores, workers._WORTH_A_PROCESS = stuck, lambda: 2, 1
tooldeps.build(["a.json", "b.json", "c.json"], fork=True)
"""
KILLED_WRITER = """
import os, pathlib, signal
from tooldeps.storage.files import write_atomically

def pieces():
    yield "half"
    os.kill(os.getpid(), signal.SIGKILL)

write_atomically({pathlib.Path("a[1].json"): pieces()})
"""


def names(folder):
    return sorted(path.name for path in folder.iterdir())


@linux_only
def test_a_killed_build_takes_its_workers_with_it(tmp_path):
    for name in "abc":
        save(tmp_path / f"{name}.json", [tool(f"list_{name}")])
    command = [sys.executable, "-c", STUCK_BUILD]
    build = subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, start_new_session=True)
    assert [build.stdout.readline() for _ in range(3)] == [b"surveying\n"] * 3
    build.kill()
    try:
        build.communicate(timeout=60)  # the pipe ends when the last worker has
    except subprocess.TimeoutExpired:
        os.killpg(build.pid, signal.SIGKILL)
        raise


def test_the_next_writer_clears_what_a_killed_one_left(tmp_path):
    (tmp_path / ".notes.0123abcd.tmp").touch()
    subprocess.run([sys.executable, "-c", KILLED_WRITER], cwd=tmp_path)
    assert len(names(tmp_path)) == 3  # with its lock
    write_atomically({tmp_path / "a[1].json": "whole"})
    assert names(tmp_path) == [".notes.0123abcd.tmp", "a[1].json"]


def test_a_second_writer_waits_for_the_first(tmp_path, monkeypatch):
    def both(text):
        return {tmp_path / "a": text, tmp_path / "b": text}

    def meanwhile():
        with monkeypatch.context() as impatient:
            impatient.setattr(files, "_LOCK_WAIT_SECONDS", 0.1)
            with pytest.raises(TooldepsError, match="keeps it locked"):
                write_atomically(both("third"))
        second.start()
        yield "first"

    second = threading.Thread(target=write_atomically, args=[both("second")])
    write_atomically(both("first") | {tmp_path / "b": meanwhile()})
    second.join()
    assert [path.read_text() for path in tmp_path.iterdir()] == ["second"] * 2


def test_a_failed_write_is_an_error_even_if_clearing_up_fails_too(tmp_path):
    with pytest.raises(TooldepsError, match="cannot write"):
        write_atomically({tmp_path / ("n" * 250): "text"})


@linux_only
def test_a_full_disk_is_an_error_that_loses_nothing(cli, tmp_path):
    def no_room():
        resource.setrlimit(resource.RLIMIT_FSIZE, (200, 200))

    def run(*arguments, **options):
        command = [sys.executable, "-m", "tooldeps", *arguments]
        done = subprocess.run(command, cwd=tmp_path, stderr=subprocess.PIPE, text=True, **options)
        assert (done.returncode, done.stderr.count("\n")) == (2, 1), done.stderr
        return done.stderr

    cli("build", save(tmp_path / "desk.json", DESK))
    before = {path: path.read_bytes() for path in (tmp_path / "output").iterdir()}
    assert "cannot write" in run("build", "desk.json", preexec_fn=no_room)
    assert {path: path.read_bytes() for path in (tmp_path / "output").iterdir()} == before
    with open("/dev/full", "w") as full:  # noqa: PTH123
        assert "No space left" in run("export", "--format", "openai", stdout=full)


def test_a_line_break_in_a_name_stays_on_its_line(cli, tmp_path):
    lister, closer = "list_tickets\nlist", "close_ticket\nclose"
    broken = {"name": "odd\nlist", "inputSchema": 7}
    save(tmp_path / "old.json", [tool("ping")])
    save(tmp_path / "new.json", [tool(lister), tool(closer, "ticket_id"), broken])
    cli("build", "old.json", "--out", "old")
    for command in (
        ["build", "new.json"],
        ["build", "new.json", "--strict"],
        ["needs", closer],
        ["why", closer, "ticket_id"],
        ["search", "close a ticket", "--no-model"],
        ["check", closer, "{}"],
        ["diff", "old", "output"],
        ["lint"],
        ["plan", "--tool", closer],
    ):
        result = cli(*command)
        said = result.stdout + result.stderr
        assert "\\nlist" in said or "\\nclose" in said, command
        assert not any(text in said for text in (lister, closer, broken["name"])), command
