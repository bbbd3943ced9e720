import numpy as np
import pytest
from hypothesis import given
from hypothesis import strategies as st

from kprag.ranking.reranker import Ranking
from kprag.ranking.selection import near_duplicates, select
from kprag.text import Text, get_language

EN = get_language("en")
TEXT = Text("We record electroencephalography (EEG) and grain (GN) data.", EN)


def ranking(scores, present=None, missing=(0, 0)):
    keys = [f"w{i}x" for i in range(len(scores))]
    return Ranking(keys, np.array(scores), np.array(present or [True] * len(scores)), missing)


@given(st.lists(st.floats(0.01, 0.99), min_size=1, max_size=12), st.floats(0, 5))
def test_the_cut_maximises_expected_f1(scores, missing):
    def expected(count):
        return sum(sorted(scores, reverse=True)[:count]) / (count + sum(scores) + missing)

    chosen = select(ranking(scores, missing=(missing, 0)), TEXT)
    assert expected(len(chosen)) == pytest.approx(max(map(expected, range(1, len(scores) + 1))))


def test_split_gives_absent_phrases_that_one_cut_would_drop():
    mixed = ranking([0.9, 0.8, 0.05, 0.04], [True, True, False, False], missing=(2, 0))
    assert select(mixed, TEXT) == [0, 1]
    assert select(mixed, TEXT, "split") == [0, 1, 2, 3]


@pytest.mark.parametrize(
    ("a", "b", "expected"),
    [
        ("neural network", "neural network model", True),
        ("support vector machines", "SVM", True),
        ("quality of life", "QoL", True),
        ("electroencephalography", "EEG", True),
        ("data set", "dataset", True),
        ("neural network", "social network", False),
        ("C", "C++", False),
        ("car", "career", False),
    ],
)
def test_near_duplicates(a, b, expected):
    assert near_duplicates(EN.key(a), EN.key(b), TEXT) is expected


def test_a_fragment_gives_way_but_a_word_with_a_life_of_its_own_does_not():
    pair = Ranking(["heat", "heat pump"], np.array([0.4, 0.2]), np.ones(2, bool))
    assert select(pair, Text("Heat pumps work, as heat pumps do.", EN)) == [1]
    assert select(pair, Text("Heat pumps move heat.", EN)) == [0]


def test_a_phrase_that_another_source_named_alone_is_no_fragment():
    pair = Ranking(["heat", "heat pump"], np.array([0.4, 0.2]), np.ones(2, bool))
    text = Text("Heat pumps work, as heat pumps do.", EN)
    assert select(pair, text, named={"heat"}) == [0]
    assert select(pair, text, named={"heat", "heat pump"}) == [1]


def test_a_near_duplicate_is_skipped_unless_the_collection_nests():
    keys = ["neural network", "neural network model", "speech"]
    nested = Ranking(keys, np.array([0.9, 0.8, 0.7]), np.ones(3, bool))
    assert select(nested, TEXT) == select(nested, TEXT, top=2) == [0, 2]
    assert select(nested, TEXT, nests=True) == [0, 1, 2]
