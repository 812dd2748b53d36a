"""Catalogs made of the words that inference reacts to, in any order."""

from hypothesis import given
from hypothesis import strategies as st

from support.inference import array, described, record, returning
from tooldeps.builder.assemble import build_graph
from tooldeps.catalog import Effect
from tooldeps.language.lexicon import word_set
from tooldeps.sources import parse_catalog

WORDS = sorted(
    word_set("""
        list get create delete add post search watch book or and of to for the a new all me id ids
        name key email path token parent item details data task tasks user users v2 2 use from
        first {x} / . , ( 'list_tasks' é
    """)
)


def joined(separators, most):
    words = st.lists(st.sampled_from(WORDS), min_size=1, max_size=most)
    return st.builds(str.join, st.sampled_from(separators), words)


names = joined("_.-", 3)
texts = joined([" "], 8)
records = st.lists(names, max_size=3).map(lambda fields: record(*fields))
inputs = st.dictionaries(names, texts | records.map(array), max_size=3)
tools = st.builds(
    lambda name, text, members, result: returning(described(name, text, **members), result),
    joined("_.", 4),
    texts,
    inputs,
    records.map(array),
)


@given(st.lists(tools, min_size=2, max_size=12))
def test_the_builders_promises_hold(catalog):
    graph = build_graph(parse_catalog({"tools": catalog}).tools)
    for slug, node in graph.nodes.items():
        requirements = graph.preconditions[slug].required
        assert [each.name for each in requirements] == [i.name for i in node.inputs if i.required]
        for each in requirements:
            found = [graph.nodes[link.producer] for link in graph.links_into(slug, each.name)]
            assert each.candidates == tuple(producer.slug for producer in found)
            assert len(set(each.candidates)) == len(found) <= 3
            assert slug not in each.candidates
            assert all(producer.effect is not Effect.DELETE for producer in found)
            links = graph.links_into(slug, each.name)
            order = [(not k.is_likely, not graph.nodes[k.producer].read_only) for k in links]
            assert order == sorted(order)
            assert not (found and each.resolution == "user")
