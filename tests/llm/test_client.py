import asyncio
import threading

import pytest
from pydantic import BaseModel

from support.model_server import MODEL, Failure, ModelServer
from tooldeps.clients import chat_model
from tooldeps.clients.chat_model import ModelClient, ModelError, ModelUnavailableError, Usage


class Count(BaseModel):
    count: int


@pytest.fixture(autouse=True)
def short_waits(monkeypatch):
    monkeypatch.setattr(chat_model, "_BACKOFF_SECONDS", (0.01, 0.01))


def ask(server, *, user="How many?", validate=None, **options):
    client = ModelClient(MODEL, api_base=server.url, **options)
    return asyncio.run(client.ask("Count.", user, Count, validate=validate)), client.usage


def test_a_reply_is_parsed_and_its_tokens_are_counted():
    with ModelServer([{"count": 3}]) as server:
        assert ask(server) == (Count(count=3), Usage(1, 100, 10))
    assert server.requests[0].user == "How many?"
    assert server.requests[0].schema["required"] == ["count"]


@pytest.mark.parametrize(
    "text",
    [
        '```json\n{"count": 3}\n```',
        'Here you are: {"count": 3} Anything {else}?',
        '<think>Maybe {"count": 9}.</think>{"count": 3}',
    ],
)
def test_text_around_the_json_is_ignored(text):
    with ModelServer([text]) as server:
        assert ask(server)[0].count == 3


def test_each_fault_is_fed_back():
    def even(reply):
        if reply.count % 2:
            raise ValueError("the count must be even")

    with ModelServer([{"count": "many"}, {"count": 3}, {"count": 4}]) as server:
        assert ask(server, validate=even) == (Count(count=4), Usage(3, 300, 30))
    assert "count: Input should be a valid integer" in server.requests[1].messages[-1]["content"]
    assert "must be even" in server.requests[2].messages[-1]["content"]


def test_three_faulty_replies_are_an_error():
    with ModelServer(["", "no", "{"]) as server, pytest.raises(ModelError, match="in 3 tries"):
        ask(server)


def test_a_busy_server_is_retried_twice_and_no_more():
    with ModelServer([Failure(429), Failure(503), {"count": 1}]) as server:
        assert ask(server)[1].calls == 3
    with ModelServer(lambda _: Failure(500)) as server, pytest.raises(ModelError, match="scripted"):
        ask(server)
    assert len(server.requests) == 3


def test_retry_after_sets_the_wait(monkeypatch):
    waits, sleep = [], asyncio.sleep

    async def noted(seconds):
        waits.append(seconds)
        await sleep(0)

    monkeypatch.setattr(asyncio, "sleep", noted)
    with ModelServer([Failure(429, headers={"Retry-After": "7"}), {"count": 1}]) as server:
        ask(server)
    assert 7 in waits


def test_a_wrong_key_is_neither_retried_nor_shown(monkeypatch):
    monkeypatch.setenv("OPENAI_API_KEY", "made-up-for-this-test")
    with (
        ModelServer(lambda request: Failure(401, f"Wrong: {request.authorization}")) as server,
        pytest.raises(ModelUnavailableError, match="Wrong: ") as raised,
    ):
        ask(server)
    assert [request.authorization for request in server.requests] == [
        "Bearer made-up-for-this-test"
    ]
    assert "made-up" not in str(raised.value)


def test_with_no_key_nothing_is_sent(monkeypatch):
    monkeypatch.setattr(
        chat_model._litellm(), "acompletion", lambda **_: pytest.fail("a call was made")
    )
    for name in ("OPENAI_API_BASE", "OPENAI_BASE_URL"):
        monkeypatch.delenv(name, raising=False)
    with pytest.raises(ModelUnavailableError, match="needs a key: set OPENAI_API_KEY"):
        asyncio.run(ModelClient(MODEL).ask("", "", Count))
    with pytest.raises(ModelUnavailableError, match="PROVIDER/MODEL"):
        asyncio.run(ModelClient("no-such-model").ask("", "", Count))


def test_the_address_may_come_from_the_environment(monkeypatch):
    with ModelServer([{"count": 2}]) as server:
        monkeypatch.setenv("OPENAI_API_BASE", server.url)
        monkeypatch.setenv("OPENAI_BASE_URL", server.url)
        assert asyncio.run(ModelClient(MODEL).ask("", "How many?", Count)).count == 2


@pytest.mark.parametrize(
    "refusal",
    [
        "response_format is unknown",
        "output_format: Extra inputs are not permitted",
        "generation_config.response_schema: unknown name",
        "This model does not support structured outputs",
    ],
)
def test_a_server_that_refuses_schemas_is_asked_in_words(refusal):
    with ModelServer([Failure(400, refusal), {"count": 1}]) as server:
        assert ask(server)[0].count == 1
    assert server.requests[1].schema is None
    assert '"required":["count"]' in server.requests[1].system


def test_the_cap_counts_retries():
    with ModelServer(lambda _: "no") as server, pytest.raises(ModelUnavailableError, match="cap"):
        ask(server, max_calls=2)
    assert len(server.requests) == 2


def test_a_silent_server_times_out():
    release = threading.Event()
    with ModelServer(lambda _: release.wait(30) and {"count": 1}) as server:
        with pytest.raises(ModelError, match=r"(?i)time"):
            ask(server, timeout=0.2)
        release.set()


def test_a_lone_surrogate_can_be_sent():
    with ModelServer([{"count": 1}]) as server:
        assert ask(server, user="caf\u00e9 \ud83d")[0].count == 1
    assert server.requests[0].user == "caf\u00e9 ?"
