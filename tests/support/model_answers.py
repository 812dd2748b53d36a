"""Scripted replies to the LLM matcher's questions."""

import re


def asked(text):
    """The id of each question, by its input's name."""
    return {name: id for id, name in re.findall(r"^(q[0-9a-f]{6}) (\S+)", text, re.MULTILINE)}


def answer(id, source):
    """`source` is a tool, a producer with its details, "user", or None for an abstention."""
    if source in (None, "user"):
        return {"q": id, "from": source or "unsure"}
    return {"q": id, "from": "tool", "producers": [source]}


def answering(**sources):
    """A script that gives each named input that source, and abstains on the others."""
    return lambda request: {
        "answers": [answer(id, sources.get(name)) for name, id in asked(request.user).items()]
    }
