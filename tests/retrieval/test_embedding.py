"""The real sentence model, on a small catalog. Outside CI these skip if it cannot be had."""

import json
import os
import socket
import threading
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import huggingface_hub
import pytest

from support.graphs import office
from tooldeps import TooldepsError, search
from tooldeps.graph.write import write_graph
from tooldeps.retrieval.embedding import DEFAULT_MODEL, MODEL_VARIABLE, choose_embedder
from tooldeps.storage.cache import JsonCache

UNSHARED_WORDS = "which automobiles and lorries do we own"


@pytest.fixture
def embedder():
    try:
        return choose_embedder(True)
    except TooldepsError as error:
        if os.environ.get("CI"):
            raise
        pytest.skip(str(error))


def test_the_model_is_used_when_installed_and_finds_what_shares_no_word(embedder, monkeypatch):
    assert search(office(), UNSHARED_WORDS, 1).slugs == ["list_vehicles"]
    assert search(office(), UNSHARED_WORDS, 1, model=False).slugs != ["list_vehicles"]
    monkeypatch.setenv(MODEL_VARIABLE, "off")
    assert search(office(), UNSHARED_WORDS, 1).slugs != ["list_vehicles"]


def test_only_new_text_is_embedded(embedder, monkeypatch):
    first = embedder.embed_cached(["one", "two"])
    embedded = []
    embed = embedder.embed
    monkeypatch.setattr(embedder, "embed", lambda texts: embedded.extend(texts) or embed(texts))
    second = embedder.embed_cached(["two", "three", "one"])
    assert embedded == ["three"]
    assert (second[[2, 0]] == first).all()
    with JsonCache("embeddings") as cache:
        assert len(cache.keys()) == 3


def test_threads_that_search_first_embed_the_catalog_once(embedder, monkeypatch):
    graph, start, calls = office(), threading.Barrier(16), []
    embed = embedder.embed_cached
    monkeypatch.setattr(embedder, "embed_cached", lambda texts: calls.append(1) or embed(texts))

    def first_hit(_):
        start.wait()
        return search(graph, UNSHARED_WORDS, 1).slugs[0]

    with ThreadPoolExecutor(16) as pool:
        assert set(pool.map(first_hit, range(16))) == {"list_vehicles"}
    assert len(calls) == 1


def test_an_unusable_cache_does_not_stop_a_search(embedder, monkeypatch, tmp_path, caplog):
    (tmp_path / "file").touch()
    monkeypatch.setenv("TOOLDEPS_CACHE", str(tmp_path / "file"))
    assert search(office(), UNSHARED_WORDS, 1).slugs == ["list_vehicles"]
    assert "cannot use this cache" in caplog.text


def test_the_model_may_come_from_a_folder(embedder, monkeypatch):
    tokenizer = huggingface_hub.try_to_load_from_cache(DEFAULT_MODEL, "tokenizer.json")
    monkeypatch.setenv(MODEL_VARIABLE, str(Path(tokenizer).parent))
    assert search(office(), UNSHARED_WORDS, 1, model=True).slugs == ["list_vehicles"]


def test_a_model_that_cannot_be_had_warns_once_or_fails_if_insisted_on(
    monkeypatch, tmp_path, caplog
):
    monkeypatch.setenv(MODEL_VARIABLE, str(tmp_path))
    for _ in range(2):
        assert search(office(), "weather in Oslo", 1).slugs == ["get_forecast"]
    assert len([record for record in caplog.records if record.levelname == "WARNING"]) == 1
    with pytest.raises(TooldepsError, match="Cannot load the search model"):
        search(office(), "weather in Oslo", model=True)


def test_with_no_hub_in_reach_the_command_answers_with_one_warning(cli, tmp_path):
    write_graph(office(), tmp_path / "output")
    with socket.create_server(("127.0.0.1", 0)) as silent:
        environment = {
            "HF_ENDPOINT": f"http://127.0.0.1:{silent.getsockname()[1]}",
            "HF_HUB_CACHE": str(tmp_path / "no-models"),
            "no_proxy": "127.0.0.1",
        }
        result = cli("search", "weather in Oslo", "--json", env=environment)
    assert json.loads(result.stdout)["tools"][0]["slug"] == "get_forecast"
    (warning,) = result.stderr.splitlines()
    assert warning.startswith("warning: Cannot load the search model")
