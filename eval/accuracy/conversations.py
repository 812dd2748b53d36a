"""The graph and the guard on recorded agent conversations, with no rules, model or traces."""

import argparse
import json
import subprocess
import sys
from pathlib import Path

import tooldeps
from tooldeps.conversations.recorded import read_recordings
from tooldeps.evaluate.conversation_text import flow_table
from tooldeps.evaluate.conversations import score_conversations

CONVERSATIONS = Path(__file__).resolve().parents[3] / "shared" / "conversations"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--quick", action="store_true", help="leave out the set's own scorer")
    options = parser.parse_args()
    folders = sorted(path.parent for path in CONVERSATIONS.glob("*/conversations.jsonl"))
    if not folders:
        print("Skipped: ../shared/conversations is absent.")
        return
    flows = []
    print(f"{'By tooldeps eval':<22}{'Calls':>7}{'Flows':>7}{'Found':>7}{'By names alone':>16}")
    for folder in folders:
        graph = tooldeps.build(folder / "tools.json", bundled_rules=False)
        report = score_conversations(graph, read_recordings([folder / "conversations.jsonl"]))
        flows += report.flows
        found = sum(flow.found for flow in report.flows)
        guessed = sum(flow.found_by_baseline for flow in report.flows)
        print(f"{folder.name:<22}{report.calls:>7}{len(report.flows):>7}{found:>7}{guessed:>16}")
    print("", *flow_table(flows), sep="\n")
    if options.quick:
        return
    # It knows which runs succeeded and which calls were written by hand, so it judges the guard.
    print("By the set's own scorer")
    command = [sys.executable, CONVERSATIONS / "score.py", *folders, "--json"]
    totals = json.loads(subprocess.run(command, check=True, stdout=subprocess.PIPE).stdout)["all"]
    for name, (hits, cases) in sorted(totals.items()):
        print(f"  {name:<36}{hits:>6} of {cases:>6}{hits / cases:>8.1%}")
    print("Real mistakes", flush=True)
    further = sorted(path.parent for path in CONVERSATIONS.glob("more/*/conversations.jsonl"))
    subprocess.run([sys.executable, CONVERSATIONS / "mistakes.py", *further], check=True)


if __name__ == "__main__":
    main()
