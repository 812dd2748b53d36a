"""Composio's tool listing on loopback, with its paging, its version trap and scripted faults."""

import json
import threading
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from urllib.parse import parse_qsl, urlsplit

KEY = "ak_test_0123456789"
LATEST = "20260403_00"


@dataclass
class Reply:
    status: int
    body: object = None
    headers: dict = field(default_factory=dict)


HANG_UP = Reply(0)


def composio_tool(toolkit, name, required=()):
    return {
        "slug": f"{toolkit}_{name}".upper(),
        "name": name.replace("_", " "),
        "description": f"{name.replace('_', ' ').capitalize()}.",
        "toolkit": {"slug": toolkit, "name": toolkit},
        "input_parameters": {
            "type": "object",
            "properties": {each: {"type": "string"} for each in required},
            "required": list(required),
        },
        "output_parameters": {"type": "object", "properties": {"data": {"type": "object"}}},
        "is_deprecated": False,
        "deprecated": {"is_deprecated": False},
    }


class ComposioServer:
    """`script` holds the next replies; None in it stands for an ordinary one."""

    def __init__(self, toolkits, page_size=2):
        self.toolkits = toolkits
        self.page_size = page_size
        self.script = []
        self.requests = []
        self.on_request = lambda query: None
        self._server = ThreadingHTTPServer(("127.0.0.1", 0), _Handler)
        self._server.answer = self._answer
        self.url = f"http://127.0.0.1:{self._server.server_port}"

    def __enter__(self):
        threading.Thread(target=self._server.serve_forever, args=(0.01,), daemon=True).start()
        return self

    def __exit__(self, *_):
        self._server.shutdown()
        self._server.server_close()

    def _answer(self, path, query, key):
        self.requests.append(query)
        self.on_request(query)
        if self.script and (scripted := self.script.pop(0)):
            return scripted
        if key != KEY:
            return Reply(401, {"error": {"message": f"Invalid API key: {key}", "status": 401}})
        if path != "/api/v3.1/tools":
            return Reply(404, {"error": {"message": "No such route", "status": 404}})
        return Reply(200, self._page(query))

    def _page(self, query):
        toolkit = query["toolkit_slug"]
        unpinned = LATEST if query.get("toolkit_versions") == "latest" else "00000000_00"
        version = query.get(f"toolkit_versions[{toolkit}]", unpinned)
        tools = [{**tool, "version": version} for tool in self.toolkits.get(toolkit, [])]
        start = int(query.get("cursor", "at+0=")[3:-1])
        end = start + min(self.page_size, int(query.get("limit", 20)))
        return {
            "items": tools[start:end],
            "next_cursor": f"at+{end}=" if end < len(tools) else None,
            "total_items": len(tools),
        }


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        url = urlsplit(self.path)
        reply = self.server.answer(url.path, dict(parse_qsl(url.query)), self.headers["x-api-key"])
        if reply is HANG_UP:
            return
        body = (reply.body if isinstance(reply.body, str) else json.dumps(reply.body)).encode()
        self.send_response(reply.status)
        for name, value in {"content-length": str(len(body)), **reply.headers}.items():
            self.send_header(name, value)
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass
