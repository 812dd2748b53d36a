"""Scripted replies to the LLM matcher's questions."""

import json


def asked(request):
    return json.loads(request.user)


def answering(reject=(), **sources):
    """A script that gives each named input that source, and abstains on the others."""

    def reply(request):
        names = (each["name"] for each in asked(request)["inputs"])
        return {
            "answers": [
                {
                    "input": name,
                    "sources": [sources[name]] if name in sources else [],
                    "reject": reject,
                }
                for name in names
            ]
        }

    return reply
