"""An agent loop that uses search, expand and check. Run it: python examples/agent_loop.py

It needs no key. `scripted_model` stands in for your model and, like a real one, first guesses
an id. Messages are in OpenAI's shape, so a chat completion call can take its place.
"""

import json
from dataclasses import asdict, dataclass

import tooldeps


@dataclass
class Thread:
    id: str
    subject: str


THREADS = [Thread("t-41", "Invoice for March"), Thread("t-58", "Plumber: when can I come?")]


class Mailbox:
    def list_threads(self, query: str = "") -> list[Thread]:
        """List the email threads whose subject holds `query`."""
        return [thread for thread in THREADS if query.lower() in thread.subject.lower()]

    def reply_to_thread(self, thread_id: str, body: str) -> str:
        """Send a reply in an email thread."""
        return f"Sent {body!r} in {thread_id}"

    def delete_thread(self, thread_id: str) -> str:
        """Delete an email thread."""
        return f"Deleted {thread_id}"


mailbox = Mailbox()


def scripted_model(messages, tools):
    """Return the next call as (name, arguments), or None when the work is done."""
    last = messages[-1]["content"]
    if last.startswith("Blocked"):
        return "list_threads", {"query": "plumber"}
    if "Sent" in last:
        return None
    thread_id = json.loads(last)[0]["id"] if messages[-1]["role"] == "tool" else "thread_123"
    return "reply_to_thread", {"thread_id": thread_id, "body": "Thursday works."}


def run_agent(graph, request, model=scripted_model, max_turns=10):
    best = tooldeps.search(graph, request, k=1).slugs  # or the hits of your own retriever
    slugs = tooldeps.expand(graph, best, k=5).slugs
    tools = tooldeps.export_tools(graph, "openai", tools=slugs).schemas
    print("tools:", ", ".join(slugs))

    messages = [{"role": "user", "content": request}]
    for turn in range(max_turns):
        if (call := model(messages, tools)) is None:
            break
        name, arguments = call
        verdict = tooldeps.check(graph, name, arguments, messages)
        if verdict.allowed:
            content = json.dumps(getattr(mailbox, name)(**arguments), default=asdict)
        else:
            content = verdict.message
        print(f"call: {name} {json.dumps(arguments)}\n  {content}")

        function = {"name": name, "arguments": json.dumps(arguments)}
        tool_call = {"id": f"call_{turn}", "type": "function", "function": function}
        messages.append({"role": "assistant", "content": None, "tool_calls": [tool_call]})
        messages.append({"role": "tool", "tool_call_id": tool_call["id"], "content": content})


if __name__ == "__main__":
    graph = tooldeps.build(f"python:{__file__}:mailbox")
    run_agent(graph, "Write back to the plumber and say that Thursday works")
