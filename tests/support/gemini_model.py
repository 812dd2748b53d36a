"""In a new network namespace: run a client against a model that cancels the given orders.

Its last line is a JSON list of what the model was told of each call.
"""

import fcntl
import json
import os
import shlex
import socket
import struct
import subprocess
import sys

from http_server import http_server

SET_FLAGS, UP = 0x8914, 0x1
client, *orders = sys.argv[1:]
told = []


def answer(request):
    body = json.loads(request.body)
    parts = (part for turn in body.get("contents", ()) for part in turn["parts"])
    told[:] = [json.dumps(part) for part in parts if "functionResponse" in part] or told
    names = (f["name"] for each in body.get("tools", ()) for f in each["functionDeclarations"])
    name = next((each for each in names if each.endswith("cancel_order")), None)
    part = {"text": "Done"}
    if name and len(told) < len(orders):
        part = {"functionCall": {"name": name, "args": {"order_id": orders[len(told)]}}}
    reply = {
        "candidates": [{"content": {"role": "model", "parts": [part]}, "finishReason": "STOP"}]
    }
    if "stream" not in request.target:
        return 200, reply
    return 200, f"data: {json.dumps(reply)}\n\n".encode(), {"content-type": "text/event-stream"}


with socket.socket() as control:
    fcntl.ioctl(control, SET_FLAGS, struct.pack("16sH14x", b"lo", UP))
with http_server(answer) as model:
    env = os.environ | {"GOOGLE_GEMINI_BASE_URL": model.url, "GEMINI_API_KEY": "none"}
    subprocess.run(shlex.split(client), env=env, stdin=subprocess.DEVNULL, check=True)
print("\n" + json.dumps(told))
