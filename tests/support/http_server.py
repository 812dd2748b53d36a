"""An HTTP server on loopback that notes each request as it arrived, and answers by a function."""

import json
import threading
from contextlib import contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from types import SimpleNamespace


class _Noting(BaseHTTPRequestHandler):
    def respond(self):
        body = self.rfile.read(int(self.headers.get("content-length", 0)))
        seen = SimpleNamespace(
            method=self.command, target=self.path, headers=self.headers, body=body.decode()
        )
        self.server.seen.append(seen)
        if (answer := self.server.answer(seen)) is None:
            return
        status, value, headers = (*answer, {})[:3]
        data = value if isinstance(value, bytes) else json.dumps(value).encode()
        self.send_response(status)
        usual = {"content-type": "application/json", "content-length": len(data)}
        for name, text in (usual | headers).items():
            self.send_header(name, text)
        self.end_headers()
        self.wfile.write(data)

    do_GET = do_POST = do_PUT = do_PATCH = do_DELETE = do_QUERY = do_COPY = respond  # noqa: N815

    def log_message(self, *_):
        pass


@contextmanager
def http_server(answer=lambda request: (200, {})):
    """`answer` gives a status, a body and perhaps headers, or None to hang up."""
    with ThreadingHTTPServer(("127.0.0.1", 0), _Noting) as server:
        server.answer, server.seen = answer, []
        server.url = f"http://127.0.0.1:{server.server_port}"
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        try:
            yield server
        finally:
            server.shutdown()
