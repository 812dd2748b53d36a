"""Runs one server, and ends all that it started when it or the gateway is gone.

Usage: supervisor.py GATEWAY_PID COMMAND... It is a process of its own, since a gateway that is
killed can clean up nothing. It imports only the standard library.
"""

import os
import signal
import subprocess
import sys
import time
from contextlib import suppress

_LOOK_EVERY = 0.2
_GRACE = 1.5  # less than the two seconds after which the SDK kills this process


def main(gateway: int, command: list[str]) -> int:
    stops: list[int] = []
    for number in (signal.SIGTERM, signal.SIGINT, signal.SIGHUP):
        signal.signal(number, lambda received, _: stops.append(received))
    try:
        server = subprocess.Popen(command, process_group=0)
    except OSError as error:
        print(f"error: cannot start {command[0]}: {error.strerror}", file=sys.stderr)
        return 127
    # The pipes are the server's alone, so that each side sees the other close them.
    os.close(0)
    os.close(1)
    while server.poll() is None and os.getppid() == gateway and not stops:
        time.sleep(_LOOK_EVERY)
    _end_group(server)
    return server.wait()


def _end_group(server: "subprocess.Popen[bytes]") -> None:
    deadline = time.monotonic() + _GRACE
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(server.pid, signal.SIGTERM)
        while time.monotonic() < deadline:
            time.sleep(0.02)
            server.poll()
            os.killpg(server.pid, 0)
        os.killpg(server.pid, signal.SIGKILL)


if __name__ == "__main__":
    sys.exit(main(int(sys.argv[1]), sys.argv[2:]))
