"""The search index in the cache: a search that uses it answers as one that does not."""

import os
import sqlite3
from contextlib import closing
from pathlib import Path

import pytest

import tooldeps
from support.catalogs import DESK, save, tool
from tooldeps.retrieval import index

REQUESTS = ("close the tikcet", "which parcels are heavy?", "weigh the parcel and list tickets")


@pytest.fixture
def built(tmp_path):
    def build(description="Weighs a parcel."):
        source = save(tmp_path / "desk.json", [*DESK, tool("get_weight", description=description)])
        return tooldeps.build(source, out=tmp_path / "out")

    return build


@pytest.fixture
def indexed(monkeypatch):
    graphs, make = [], index._indexed
    monkeypatch.setattr(index, "_indexed", lambda graph: graphs.append(graph) or make(graph))
    return graphs


def answers(graph):
    return [tooldeps.search(graph, each, 3, max_tokens=90, model=False) for each in REQUESTS]


def entries():
    return list(Path(os.environ["TOOLDEPS_CACHE"]).glob("derived-search-v1/cache.db"))


def test_a_second_load_reads_neither_tools_nor_synonyms(built, indexed, tmp_path):
    expected = answers(built())
    assert entries() == []
    first, second = (tooldeps.load_graph(tmp_path / "out") for _ in range(2))
    assert answers(first) == answers(second) == expected
    assert indexed[1:] == [first]
    assert "tools" not in vars(second)
    assert index.index_of(second) == index.index_of(first)


def test_a_description_counts_though_the_committed_files_stay(built, tmp_path):
    built()
    before = tooldeps.load_graph(tmp_path / "out")
    assert before.tools
    committed = (tmp_path / "out/graph.json").read_bytes()
    expected = answers(built("Weighs a parcel, be it open, and says which parcels are too heavy."))
    assert (tmp_path / "out/graph.json").read_bytes() == committed
    assert answers(before) != expected  # and what it keeps must not pass for the new build's
    assert answers(tooldeps.load_graph(tmp_path / "out")) == expected


def test_without_its_tools_a_graph_says_so_again(built, tmp_path):
    built()
    answers(tooldeps.load_graph(tmp_path / "out"))
    (tmp_path / "out/tools.json").unlink()
    assert "Only names" in answers(tooldeps.load_graph(tmp_path / "out"))[0].warnings[0]


def test_a_damaged_index_is_made_again(built, indexed, tmp_path):
    expected = answers(built())
    answers(tooldeps.load_graph(tmp_path / "out"))
    (entry,) = entries()
    with closing(sqlite3.connect(entry)) as database, database:
        database.execute("UPDATE Cache SET value = x'00', mode = 1, filename = NULL")
    indexed.clear()
    for _ in range(2):
        assert answers(tooldeps.load_graph(tmp_path / "out")) == expected
    assert len(indexed) == 1


def test_scores_are_those_of_bm25s():
    import bm25s
    import numpy as np

    from tooldeps.retrieval.bm25 import _postings
    from tooldeps.retrieval.request import lexicon

    texts, asked = ["red van", "red red car", "", "blue car door"], ["red", "car", "red"]
    (postings,) = _postings(lexicon(), texts)
    library, totals = bm25s.BM25(), np.zeros(len(texts), np.float32)
    library.index([text.split() for text in texts], show_progress=False)
    for term in asked:
        postings.add(term, totals)
    assert totals.tolist() == library.get_scores(asked).tolist()
