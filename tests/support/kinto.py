"""A real Kinto server on loopback, with its data in memory.

Kinto lives in an environment of its own, inside the project's. Run this file to install it.
"""

import json
import os
import socket
import subprocess
import sys
import time
from base64 import b64encode
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from pathlib import Path

import httpx
import pytest

REQUIREMENT = "kinto==26.5.0"
HOME = Path(os.environ.get("KINTO_ENV") or Path(sys.prefix) / "kinto")
PASSWORD = "a-password-for-tests"
AUTHORIZATION = "Basic " + b64encode(f"tester:{PASSWORD}".encode()).decode()
PAGE_SIZE = 3

_SETTINGS = """\
[app:main]
use = egg:kinto
kinto.storage_backend = kinto.core.storage.memory
kinto.permission_backend = kinto.core.permission.memory
kinto.cache_backend = kinto.core.cache.memory
kinto.userid_hmac_secret = for-tests
kinto.paginate_by = {page_size}
multiauth.policies = basicauth

[server:main]
use = egg:waitress#main
listen = 127.0.0.1:{port}
"""


@dataclass
class Kinto:
    base_url: str
    spec: Path  # the Swagger 2.0 document that it publishes
    http: httpx.Client  # signed in

    def add(self, path, **data):
        return self.http.post(path, json={"data": data}).raise_for_status().json()["data"]

    def data(self, path):
        return self.http.get(path).raise_for_status().json()["data"]


def install():
    marker = HOME / "installed"
    if not marker.exists() or marker.read_text() != REQUIREMENT:
        subprocess.run([sys.executable, "-m", "venv", "--clear", HOME], check=True)
        pip = [HOME / "bin/python", "-m", "pip", "install", "-qq", "--disable-pip-version-check"]
        subprocess.run([*pip, REQUIREMENT], check=True)
        marker.write_text(REQUIREMENT)


@contextmanager
def running_kinto(folder):
    """Yield an empty server, whose lists come in pages of `PAGE_SIZE`."""
    if not (HOME / "installed").exists():
        absent = pytest.fail if os.environ.get("CI") else pytest.skip
        absent("Kinto is not installed: run `python tests/support/kinto.py`")
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    (folder / "kinto.ini").write_text(_SETTINGS.format(port=port, page_size=PAGE_SIZE))
    url, log = f"http://127.0.0.1:{port}/v1", folder / "kinto.log"
    command = [HOME / "bin/pserve", "kinto.ini"]
    with (
        log.open("w") as output,
        subprocess.Popen(command, cwd=folder, env={}, stdout=output, stderr=output) as server,
        httpx.Client(base_url=url, headers={"Authorization": AUTHORIZATION}, timeout=60) as http,
    ):
        try:
            (folder / "kinto.json").write_text(json.dumps(_spec(server, http, log)))
            yield Kinto(url, folder / "kinto.json", http)
        finally:
            server.kill()


def _spec(server, http, log):
    deadline = time.monotonic() + 120
    while server.poll() is None and time.monotonic() < deadline:
        with suppress(httpx.TransportError):
            return http.get("/__api__").raise_for_status().json()
        time.sleep(0.1)
    raise RuntimeError(f"Kinto did not start:\n{log.read_text()}")


if __name__ == "__main__":
    install()
