"""The words that open a toolkit's names, and so tell none of its tools apart."""

from collections import Counter
from collections.abc import Iterable, Sequence

from tooldeps.language.lexicon import KEYS
from tooldeps.language.verbs import ROLES
from tooldeps.language.words import Phrase, singular, terms

_NEARLY_ALL = 0.9


def keyed_entities(inputs: Iterable[str]) -> set[str]:
    """`invoice` for `invoice_id`: a word that has a key is no prefix."""
    return {words[0] for words in map(terms, inputs) if len(words) == 2 and words[1] in KEYS}


def common_prefix(names: Sequence[Phrase], inputs: Iterable[str]) -> Phrase:
    """The words that open nearly every name, such as a server's or a vendor's."""
    entities = keyed_entities(inputs)
    prefix: Phrase = ()
    while len(names) > 1:
        depth = len(prefix)
        rests = [name[depth:] for name in names if name[depth + 1 :] and name[:depth] == prefix]
        counts = Counter(rest[0] for rest in rests)
        word, count = max(counts.items(), key=lambda item: item[::-1], default=("", 0))
        if count < _NEARLY_ALL * len(names) or singular(word) in entities:
            break
        # A verb is a prefix only where another follows it, as in `store_list_orders`.
        if word in ROLES and not all(rest[1] in ROLES and rest[2:] for rest in rests):
            break
        prefix += (word,)
    # In `invoices_list` and `invoices_send`, the shared word is the entity and no prefix.
    bare_verbs = sum(len(n) == len(prefix) + 1 and n[-1] in ROLES for n in names)
    return prefix[:-1] if prefix and bare_verbs * 3 > len(names) else prefix
