"""Whose prompts a gateway has heard: which client sent each, and in which conversation.

A client starts both its hook and its stdio servers, so the nearest ancestor that is no shell or
launcher is the same process for both. A client on HTTP is the process that holds the connection.
"""

import os
import re
import time
from collections import deque
from collections.abc import Iterator
from functools import lru_cache
from typing import NamedTuple

from tooldeps.gateway.inbox import Prompt

MAX_PROMPTS = 100
IDLE_SECONDS = 12 * 3600

_LAUNCHER = re.compile(r"-?(?:(?:ba|da|z|k|fi|a)?sh|env|uvx?|pipx|poetry|pdm|timeout|nice)")


class Heard(NamedTuple):
    number: int
    time: float
    client: int | None  # a process id; None where the user vouched by hand, for every client
    session: str
    text: str


class Prompts:
    def __init__(self) -> None:
        self.count = 0
        self._heard: deque[Heard] = deque(maxlen=MAX_PROMPTS)

    def add(self, prompt: Prompt, *, over_http: bool) -> bool:
        """Whether it may be for one of this gateway's clients."""
        client = None
        if prompt.pid is not None:
            client = _client_above(prompt.pid)
            if client is None or not (over_http or client == _client_above(os.getpid())):
                return False
        self.count += 1
        self._heard.append(Heard(self.count, time.monotonic(), client, prompt.session, prompt.text))
        return True

    def of(self, port: int | None) -> Iterator[Heard]:
        """Oldest first. `port` is the client's end of an HTTP connection."""
        now = time.monotonic()
        for each in self._heard:
            is_theirs = port is None or each.client is None or _holds(each.client, port)
            if now - each.time < IDLE_SECONDS and is_theirs:
                yield each


def _client_above(pid: int) -> int | None:
    import psutil

    try:
        parents = psutil.Process(pid).parents()
        return next((each.pid for each in parents if not _LAUNCHER.fullmatch(each.name())), None)
    except psutil.Error:
        return None


@lru_cache(1024)
def _holds(pid: int, port: int) -> bool:
    import psutil

    try:
        return any(each.laddr.port == port for each in psutil.Process(pid).net_connections("tcp"))
    except psutil.Error:
        return False
