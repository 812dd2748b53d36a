"""A scripted OpenAI-style chat server on loopback."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

MODEL = "openai/scripted"
PROMPT_TOKENS = 100
COMPLETION_TOKENS = 10


@dataclass(frozen=True)
class Failure:
    """An HTTP error in place of a reply."""

    status: int
    message: str = "scripted failure"
    headers: dict = field(default_factory=dict)


@dataclass(frozen=True)
class Request:
    body: dict
    authorization: str

    @property
    def messages(self):
        return self.body["messages"]

    @property
    def system(self):
        return self.messages[0]["content"]

    @property
    def user(self):
        """The question; corrections follow it in `messages`."""
        return self.messages[1]["content"]

    @property
    def schema(self):
        return self.body.get("response_format", {}).get("json_schema", {}).get("schema")


class ModelServer:
    """Serves `script`: a list of replies, used in turn, or a function of the `Request`.

    A reply is a dict (sent as JSON text), a string (sent as it is) or a `Failure`.
    """

    def __init__(self, script):
        self.requests = []
        self.most_at_once = 0
        self._script = script if callable(script) else _in_turn(script)
        self._open = 0
        self._lock = threading.Lock()
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.answer = self._answer
        self.url = f"http://127.0.0.1:{self._server.server_port}/v1"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.02,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, request):
        with self._lock:
            self.requests.append(request)
            self._open += 1
            self.most_at_once = max(self.most_at_once, self._open)
        try:
            return self._script(request)
        finally:
            with self._lock:
                self._open -= 1


def _in_turn(replies):
    remaining = iter(replies)
    return lambda _: next(remaining, Failure(400, "the script has no reply left"))


class _Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = self.server.answer(Request(body, self.headers.get("Authorization", "")))
        if isinstance(reply, Failure):
            self._send(reply.status, {"error": {"message": reply.message}}, reply.headers)
        else:
            self._send(200, _completion(reply if isinstance(reply, str) else json.dumps(reply)), {})

    def _send(self, status, document, headers):
        data = json.dumps(document).encode()
        try:
            self.send_response(status)
            for name, value in {"Content-Type": "application/json", **headers}.items():
                self.send_header(name, value)
            self.send_header("Content-Length", str(len(data)))
            self.end_headers()
            self.wfile.write(data)
        except ConnectionError:
            pass  # the client timed out or was interrupted

    def log_message(self, *_):
        pass


def _completion(text):
    message = {"role": "assistant", "content": text}
    return {
        "id": "scripted",
        "object": "chat.completion",
        "created": 0,
        "model": "scripted",
        "choices": [{"index": 0, "message": message, "finish_reason": "stop"}],
        "usage": {
            "prompt_tokens": PROMPT_TOKENS,
            "completion_tokens": COMPLETION_TOKENS,
            "total_tokens": PROMPT_TOKENS + COMPLETION_TOKENS,
        },
    }
