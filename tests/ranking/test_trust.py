import numpy as np
import pytest

from kprag import Document, shipped
from kprag.ranking import trust
from kprag.ranking.reranker import Ranking
from kprag.text import Text, get_language

KEYS = [f"w{i}" for i in range(20)]
TEXT = Text.of(Document(" ".join(KEYS), title=KEYS[10]), get_language("en"))
BASE = Ranking(KEYS, np.full(20, 0.2), np.ones(20, bool))


def merged(voter, votes=("w0", "w1", "w2", "other")):
    rng = np.random.default_rng(0)
    golds = [[*rng.permutation(KEYS)[:4], "unseen"] for _ in range(200)]
    learnt = trust.learn([trust.Lesson(BASE, TEXT, voter(gold, rng), gold) for gold in golds])
    ranking = trust.merge(BASE, TEXT, [(votes, learnt)])
    return dict(zip(ranking.keys, ranking.scores, strict=True))


def test_a_source_that_is_right_is_followed_even_to_new_phrases():
    scores = merged(lambda gold, rng: gold[1:])
    assert min(scores["w0"], scores["other"]) > 0.8
    assert scores["w9"] < 0.1


def test_a_source_that_guesses_changes_little():
    scores = merged(lambda gold, rng: [*rng.permutation(KEYS)[:3], "junk"])
    assert all(abs(scores[key] - 0.2) < 0.02 for key in KEYS)
    assert scores["other"] < 0.02


def test_a_vote_out_of_habit_counts_for_less_than_a_surprising_one():
    def voter(gold, rng):
        return list(dict.fromkeys(["w10", *gold[1:]]))  # always the title

    scores = merged(voter, ["w10", "w1", "w2", "w3", "other"])
    assert scores["w10"] < 0.35
    assert scores["w1"] > 0.8


def test_repeating_the_rerankers_best_phrases_does_not_count_twice():
    rng, lessons = np.random.default_rng(0), []
    for _ in range(200):
        base = Ranking(KEYS, rng.uniform(0.02, 0.6, 20), BASE.present)
        gold = [key for key, p in zip(KEYS, base.scores, strict=True) if rng.random() < p]
        lessons.append(
            trust.Lesson(base, TEXT, [KEYS[i] for i in np.argsort(-base.scores)[:5]], gold)
        )
    after = trust.merge(base, TEXT, [(lessons[-1].votes, trust.learn(lessons))])
    assert np.abs(after.scores - base.scores).max() < 0.05


@pytest.mark.parametrize("text", ["the of and", "机器学习", "heat pumps"])
def test_a_text_with_no_candidates_still_takes_the_votes(text):
    nothing = Ranking([], np.zeros(0), np.zeros(0, bool))
    default = trust.Trust(**shipped.load("trust"))
    ranking = trust.merge(nothing, Text(text, TEXT.language), [(["energy"], default)])
    assert ranking.keys == ["energy"]
    assert 0 < ranking.scores[0] < 0.1
