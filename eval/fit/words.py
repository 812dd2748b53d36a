"""Word weights: how often an input with a word has a producer, or a candidate with it is one."""

import re
from collections import Counter, defaultdict
from statistics import fmean

from examples import Sample

from tooldeps.inference.entity.word_weights import PAIRS
from tooldeps.language.words import singular

LEAST_CATALOGS = 2  # that have a word, for it to get a weight
STEPS = 12  # of a word's weight

_IN_A_SENTENCE = re.compile(r"(?<=[a-z] )([A-Za-z]+)(?= ([A-Za-z]{2}))")

Shares = dict[tuple[str, str], dict[str, float]]  # by table and word, then by catalog


def word_shares(samples: list[Sample]) -> Shares:
    """Each catalog has one vote on a word, however often it uses it."""
    hits = defaultdict(lambda: defaultdict(list))
    for sample in samples:
        for tables, hit in _cases(sample):
            for table, words in tables.items():
                for word in {"", *words}:
                    hits[table, word][sample.catalog].append(hit)
    return {
        key: {catalog: fmean(found) for catalog, found in hits[key].items()}
        for key in sorted(hits)
        if len(hits[key]) >= LEAST_CATALOGS and all(map(str.isalpha, key[1].split()))
    }


def _cases(sample: Sample):
    for query, key in enumerate(sample.keys):
        words = {table: phrases[query] for table, phrases in sample.input_words.items()}
        yield words, bool(sample.truth[key].valid_producers)
    for query, tool in zip(sample.owner.tolist(), sample.producer.tolist(), strict=True):
        if valid := sample.truth[sample.keys[query]].valid_producers:
            words, head = sample.producer_words["tool_word"][tool], sample.heads[query]
            pairs = [f"{head} {word}" for word in words if head]
            yield {"tool_word": words, PAIRS: pairs}, sample.slugs[tool] in valid


def word_weights(shares: Shares, catalogs: set[str]) -> dict[str, dict[str, int]]:
    """The tables that these catalogs give."""
    tables, usual = defaultdict(dict), {}
    for (table, word), by_catalog in shares.items():  # "" comes first in each table
        votes = {each: share for each, share in by_catalog.items() if each in catalogs}
        if not word:
            usual[table] = fmean(votes.values())
        if _is_general(word, votes):
            total = sum(votes.values()) + 2 * usual[table]
            tables[table][word] = round(STEPS * total / (len(votes) + 2))
    return tables


def _is_general(phrase: str, catalogs) -> bool:
    """Catalogs that are named for a word do not show that it is in general use."""
    others = (each for each in catalogs if not _is_named_for(each, phrase))
    return any(count == LEAST_CATALOGS for count, _ in enumerate(others, 1))


def _is_named_for(catalog: str, phrase: str) -> bool:
    name = "/".join(catalog.lower().split("/")[-2:])
    return any(word in name for word in phrase.split())


def proper_names(samples: list[Sample]) -> set[str]:
    """Words that catalogs write with a capital inside a sentence, such as vendors' names."""
    uses = {
        (each.catalog, singular(word.lower()), _is_marked(word, following))
        for each in samples
        for text in _texts(each)
        for word, following in _IN_A_SENTENCE.findall(text)
    }
    counts = Counter((word, is_marked) for _, word, is_marked in uses)
    # Less will do for a word that a catalog is named for.
    titles = {word for catalog, word, _ in uses if _is_named_for(catalog, word)}
    ratios = {word: 0.5 if word in titles else 1.5 for word, _ in counts}
    return {word for word in ratios if counts[word, True] > ratios[word] * counts[word, False]}


def _texts(sample: Sample):
    for tool in sample.tools:
        yield tool.description
        yield from (each.get("description", "") for each in tool.inputs.values())


def _is_marked(word: str, following: str) -> bool:
    """An acronym counts only where it opens a longer name."""
    return following.istitle() if word[:2].isupper() else word[0].isupper()


def without(names: set[str], tables: dict) -> dict:
    """What is true of one vendor belongs in rules."""
    return {
        table: {key: weight for key, weight in words.items() if names.isdisjoint(key.split())}
        for table, words in tables.items()
    }
