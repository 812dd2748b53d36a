"""The entities that a catalog's inputs are named for."""

from tooldeps.graph.memo import per_graph
from tooldeps.graph.model import Graph
from tooldeps.graph.names import name_words
from tooldeps.language.input_names import split_first_key
from tooldeps.language.lexicon import ASPECT_NOUNS, ID_KEYS, STOP_WORDS, VAGUE_NOUNS, word_set
from tooldeps.language.words import Phrase

QUALIFIERS = (
    (VAGUE_NOUNS - {"item", "template"})
    | ASPECT_NOUNS
    | STOP_WORDS
    | word_set(
        "created updated latest active own public private internal external global legacy numeric"
        " what who"
    )
)


def split_key(name: str) -> tuple[Phrase, str]:
    """`parentIssueIds` and `id_of_parent_issue` give parent, issue and the key `id`."""
    return split_first_key(name_words(name))


def nouns_of(words: Phrase) -> set[str]:
    if words[-2:] == ("data", "source"):  # two words that would each only qualify
        return {"datasource"}
    return {word for word in words if word not in QUALIFIERS}


@per_graph
def entities_of(graph: Graph) -> frozenset[str]:
    """The things that some input of the catalog takes the id of."""
    keyed = (split_key(entry.name) for node in graph.nodes.values() for entry in node.inputs)
    phrases = [entity for entity, key in keyed if key in ID_KEYS]
    phrases += [name_words(link.entity) for link in graph.links if link.entity]
    return frozenset(nouns_of(tuple(phrase[-1] for phrase in phrases if phrase)))
