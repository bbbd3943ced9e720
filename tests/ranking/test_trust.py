import numpy as np

from kprag.ranking import trust
from kprag.ranking.reranker import Ranking
from kprag.text import Text, get_language

KEYS = [f"w{i}" for i in range(20)]
TEXT = Text(" ".join(KEYS), get_language("en"))
BASE = Ranking(KEYS, np.full(20, 0.2), np.ones(20, bool))


def merged(voter):
    rng = np.random.default_rng(0)
    golds = [[*rng.permutation(KEYS)[:4], "unseen"] for _ in range(200)]
    weights = trust.learn([trust.Lesson(BASE, TEXT, voter(gold, rng), gold) for gold in golds])
    ranking = trust.merge(BASE, TEXT, [(["w0", "w1", "w2", "other"], weights)])
    return dict(zip(ranking.keys, ranking.scores, strict=True))


def test_a_source_that_is_right_is_followed_even_to_new_phrases():
    scores = merged(lambda gold, rng: gold[1:])
    assert min(scores["w0"], scores["other"]) > 0.8
    assert scores["w9"] < 0.1


def test_a_source_that_guesses_changes_little():
    scores = merged(lambda gold, rng: [*rng.permutation(KEYS)[:3], "junk"])
    assert all(abs(scores[key] - 0.2) < 0.02 for key in KEYS)
    assert scores["other"] < 0.02
