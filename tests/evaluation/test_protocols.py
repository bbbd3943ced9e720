import pytest

from kprag import Document, evaluate


def score(name, gold, predicted, document=("Some text.",), **options):
    documents = [Document(*document, keyphrases=[gold], id="a")]
    return evaluate(documents, [{"id": "a", "keyphrases": predicted}], **options)[name]


@pytest.mark.parametrize(
    ("gold", "predicted", "kprag", "chan2019"),
    [
        ("neural networks", "Neural-Network", 1, 1),
        ("neural networks", "network", 0, 0),
        ("C++", "C#", 0, 1),
        ("Node.js", "node.js", 1, 0),
        ("Windows 95", "Windows 98", 0, 1),
        ("café", "cafe", 1, 0),
        ("hash tables", "hash (tables)", 1, 0),
    ],
)
def test_which_phrases_match(gold, predicted, kprag, chan2019):
    assert score("all F1@M", gold, [predicted]) == kprag
    assert score("all F1@M", gold, [predicted], protocol="chan2019") == chan2019


@pytest.mark.parametrize(
    ("phrase", "kprag", "chan2019"),
    [
        ("solar panel", "present", "present"),
        ("cloudy weather", "present", "present"),
        ("loudy weather", "absent", "absent"),
        ("weather output", "absent", "absent"),
        ("panels power", "absent", "present"),  # from the title into the body
    ],
)
def test_which_phrases_are_present(phrase, kprag, chan2019):
    document = ("Power falls in cloudy weather. Output varies.", "Solar panels")
    assert score(f"{kprag} F1@M", phrase, [phrase], document) == 1
    assert score(f"{chan2019} F1@M", phrase, [phrase], document, protocol="chan2019") == 1


def test_chan2019_drops_predictions_with_a_comma_or_a_full_stop():
    assert score("all P@M", "bees", ["bees", "ants, wasps", "etc."], protocol="chan2019") == 1


@pytest.mark.parametrize("protocol", ["kprag", "chan2019"])
def test_stemmed_gold_is_not_stemmed_again(protocol):
    case = ("gener databas", ["general databases"], ("On general databases.",))
    assert score("present F1@M", *case, protocol=protocol, gold_stemmed=True) == 1
    assert score("all F1@M", *case, protocol=protocol) == 0


def test_the_language_picks_the_stemmer():
    case = ("journal national", ["journaux nationaux"], ("Les journaux nationaux.",))
    assert score("present F1@M", *case, language="French") == 1
    assert score("all F1@M", *case) == 0
