"""Fit the weights of search's signals on the tuning requests, and print them for ranking.py."""

import numpy as np
from accuracy.retrieval import SETS, SHARED, Case, restbench

from tooldeps.retrieval.embedding import choose_embedder
from tooldeps.retrieval.ranking import ranker_of

SHRINKAGE = 0.7
NEWTON_STEPS = 30

Example = tuple[np.ndarray, np.ndarray]  # signals by tool, and which tools are right


def example(case: Case, *, model: bool) -> tuple[list[str], Example]:
    ranker = ranker_of(case.graph)
    signals = ranker.signals(ranker.read(case.request), choose_embedder(model))
    is_target = np.array([slug in case.wanted[0] for slug in ranker.slugs])
    return list(signals), (np.array(list(signals.values()), dtype=float).T, is_target)


def softmax(scores: np.ndarray) -> np.ndarray:
    odds = np.exp(scores - scores.max())
    return odds / odds.sum()


def fit(examples: list[Example], shrinkage: float = SHRINKAGE) -> np.ndarray:
    """Maximise the chance given to a request's targets, less a penalty on large weights."""
    penalty = shrinkage * np.eye(examples[0][0].shape[1])
    weights = np.zeros(len(penalty))
    for _ in range(NEWTON_STEPS):
        slope, curvature = penalty @ weights, penalty.copy()
        for signals, is_target in examples:
            chances = softmax(signals @ weights)
            expected = chances @ signals
            slope += expected - softmax(signals[is_target] @ weights) @ signals[is_target]
            curvature += (signals.T * chances) @ signals - np.outer(expected, expected)
        step = np.linalg.solve(curvature, slope)
        weights -= step / max(1, np.abs(step).max())
    return weights


def main() -> None:
    if not SHARED.is_dir():
        raise SystemExit("error: the catalogs and requests in ../shared are absent")
    cases = [*SETS["own-tune"](), *restbench("spotify"), *restbench("tmdb", training=True)]
    cases += list(SETS["toollinkos"]())[::25]
    columns = []
    for model in (False, True):
        names, examples = zip(*(example(case, model=model) for case in cases), strict=True)
        columns.append(dict(zip(names[0], fit(list(examples)), strict=True)))
    for name, weight in columns[1].items():
        print(f'    "{name}": ({columns[0].get(name, 0):.2f}, {weight:.2f}),')


if __name__ == "__main__":
    main()
