"""Every offline command as a whole process, on a small catalog and on a large one.

The large one is all the Google discovery documents whose names start with a to c.
"""

import json
import shutil
import sys
import tempfile
from pathlib import Path

from _processes import measure_once

import tooldeps
from tooldeps.sources.google.bundled import documents_folder

ROOT = Path(__file__).resolve().parents[2]
CALLS = 2000  # in the conversation that `check` and `eval` read


def conversation(link: tooldeps.Link, calls: int) -> list[dict]:
    messages: list[dict] = [{"role": "user", "content": "Look at each of them"}]
    for n in range(calls):
        value = f"x{n // 2 * 2654435761:x}"
        tool, arguments = (link.consumer, {link.input: value}) if n % 2 else (link.producer, {})
        function = {"name": tool, "arguments": json.dumps(arguments)}
        result = json.dumps({"items": [{link.input: value, "title": f"Thing {n}"}]})
        messages += [
            {"role": "assistant", "tool_calls": [{"id": f"c{n}", "function": function}]},
            {"role": "tool", "tool_call_id": f"c{n}", "content": result},
        ]
    return messages


def timings(source: Path, folder: Path, calls: int) -> dict[str, float]:
    def run(line: str, *more: str, exit_status: int | None = None) -> float:
        command = [sys.executable, "-m", "tooldeps", *line.split(), *more]
        return measure_once(command, folder, exit_status=exit_status).seconds

    seconds = {"build": run("build", str(source), exit_status=0)}
    graph = tooldeps.load_graph(folder / "output")
    link = next(each for each in graph.links if not each.input_path)
    (folder / "talk.jsonl").write_text(json.dumps({"messages": conversation(link, calls)}))
    shutil.copytree(folder / "output", folder / "before")
    commands = {
        "build, again": ("build", str(source)),
        "build --questions": ("build --questions q.txt --out asked", str(source)),
        "validate": ("validate",),
        "why": ("why", link.consumer, link.input),
        "needs": ("needs", link.consumer),
        "expand": ("expand", link.consumer),
        "plan": ("plan --tool", link.consumer),
        "search --no-model, first": ("search --no-model", "delete the oldest one"),
        "search --no-model": ("search --no-model", "list them all"),
        "check": ("check", link.consumer, "{}"),
        "check, long conversation": ("check --conversation talk.jsonl", link.consumer, "{}"),
        "eval, long conversation": ("eval talk.jsonl",),
        "export": ("export --format openai",),
        "diff": ("diff before output",),
        "lint": ("lint",),
        "explore": ("explore --out page.html",),
    }
    return {"tools": len(graph.nodes)} | seconds | {k: run(*v) for k, v in commands.items()}


def main() -> None:
    with tempfile.TemporaryDirectory() as scratch:
        small, large, documents = (Path(scratch, name) for name in ("small", "large", "documents"))
        for folder in (small, large, documents):
            folder.mkdir()
        for path in documents_folder().glob("[a-c]*.v1.json"):
            shutil.copy(path, documents)
        columns = [
            timings(ROOT / "examples/helpdesk/helpdesk.json", small, 20),
            timings(documents, large, CALLS),
        ]
    print(f"{'seconds':<28}{'small':>10}{'large':>10}")
    for name in columns[0]:
        print(f"{name:<28}" + "".join(f"{round(each[name], 2):>10}" for each in columns))


if __name__ == "__main__":
    main()
