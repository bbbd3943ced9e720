import unicodedata

import pytest
from hypothesis import given
from hypothesis import strategies as st

from kprag import Document
from kprag.errors import InputError
from kprag.extractor.extractor import is_ordinary
from kprag.text import Text, get_language
from kprag.text.advice import language_notes
from kprag.text.spelling import usual_spelling
from kprag.text.words import split

EN = get_language("en")
PROSE = st.text(st.sampled_from("ab AB1.,-+#'’/()\n\r\t\u00ad\u0301é中ﬁs") | st.characters())


def spelling(found, phrase):
    return usual_spelling(found, EN.key(phrase), lambda word: is_ordinary(word, "en"))


def text(body, title=""):
    return Text.of(Document(body, title), EN)


@pytest.mark.parametrize(
    "token", ["C++", "C#", ".NET", "Node.js", "3D", "U.S.", "802.11ax", "R&D", "H.264", "CD4+"]
)
def test_a_technical_token_is_one_word(token):
    assert split(f"We use {token}, mostly.")[1::2] == ["We", "use", token, "mostly"]


@pytest.mark.parametrize(
    ("a", "b"),
    [
        ("neural network", "Neural Networks"),
        ("real-time systems", "real time system"),
        ("café", unicodedata.normalize("NFD", "café")),
        ("naïve Bayes", "naive bayes"),
        ("eﬃcient soft\u00adware", "efficient software"),
        ("net-\nworks", "networks"),
        ("Alzheimer’s disease", "Alzheimer disease"),
        ("CNNs", "CNN"),
        ("GPUs", "gpu"),
    ],
)
def test_forms_of_one_phrase_share_a_key(a, b):
    assert EN.key(a) == EN.key(b)


def test_different_phrases_keep_their_keys():
    phrases = ["C", "C++", "C#", ".NET", "net", "COVID-19", "COVID-20", "2D", "3D", "U.S.", "us"]
    assert len(EN.keys(phrases)) == len(phrases)


@pytest.mark.parametrize("gap", [". ", ", ", "; ", ": ", " (", " - ", "\n\n", ".", "\n- "])
def test_no_phrase_crosses_a_boundary(gap):
    assert not text(f"These systems have low latency{gap}Neural networks do not").find(
        "latenc neural"
    )


def test_a_closing_quote_and_a_final_abbreviation_are_boundaries():
    found = text("The 'dark matter' halo grew in the U.S. Wages fell, said the U.S. Supreme Court.")
    assert not found.find("matter halo")
    assert not found.find("u.s. wage")
    assert found.find(EN.key("U.S. Supreme Court"))


def test_markup_gives_no_words_to_use():
    found = text('See <div class="big">the [chart](img/plot.png)</div>')
    usable = [w.lower for w, no in zip(found.words, found.flag("unusable"), strict=True) if not no]
    assert usable == ["see", "the", "chart"]


@pytest.mark.parametrize(("code", "noun"), [("es", "trabajo"), ("fr", "parole"), ("ru", "вода")])
def test_a_common_noun_is_no_stop_word(code, noun):
    assert not Text(noun, get_language(code)).stop.any()


def test_a_title_or_heading_is_a_boundary_but_a_wrapped_line_is_not():
    assert not text("networks are fast", title="on low latency").find("latenc network")
    assert not text("Low latency\nNetworks of this kind are fast and cheap").find("latenc network")
    wrapped = text(
        "We flew over the harbour and on to New\nYork before the storm reached the coast."
    )
    assert spelling(wrapped, "New York") == "New York"


def test_a_line_end_hyphen_stays_where_the_text_has_that_compound():
    found = text("We build real-time systems, and every real-\ntime system has net-\nworks.")
    assert len(found.find(EN.key("real-time system"))) == 2
    assert spelling(found, "network") == "networks"


@pytest.mark.parametrize(
    ("title", "body", "expected"),
    [
        ("NEURAL NETWORKS IN PRACTICE", "We train neural networks.", "neural networks"),
        ("NEURAL NETWORKS IN PRACTICE", "We train them.", "neural networks"),
        ("Neural Networks In Practice", "We train them.", "neural networks"),
        ("TESTING THE IPHONE", "We drop an iPhone twice.", "iPhone"),
        ("Probing BERT Models", "We probe them.", "BERT"),
        ("", "New York is large.", "New York"),
        ("Housing Policy in New York", "", "New York"),
        ("Housing Policy in New York", "", "housing policy"),
        ("BERT MODELS FOR DNA SEQUENCING", "", "DNA sequencing"),
        ("", "Google opened an office.", "Google"),
        ("", "Alzheimer's disease is common.", "Alzheimer's disease"),
        ("", "We grew E. coli in St. Louis.", "E. coli"),
        ("", "We grew E. coli in St. Louis.", "St. Louis"),
        ("", "We defend workers' rights.", "workers' rights"),
        ("", "Rivers flood. We map these rivers.", "rivers"),
        ("Floods In Peru", "We map floods across Peru.", "Peru"),
    ],
)
def test_the_usual_spelling_comes_back(title, body, expected):
    assert spelling(text(body, title), expected) == expected


def test_acronyms_and_compounds_are_not_stop_words():
    found = text("The WHO runs an in-memory store, and who knows why")
    kept = [word.lower for word, stop in zip(found.words, found.stop, strict=True) if not stop]
    assert kept == ["who", "runs", "in", "memory", "store", "knows"]


def test_french_articles_are_words_of_their_own():
    french = get_language("French")
    assert Text("Voici l’analyse syntaxique.", french).find(french.key("analyses syntaxiques")) == [
        2
    ]


def test_a_capital_article_is_no_acronym():
    assert Text("L’analyse avance.", get_language("fr")).stop.tolist() == [True, False, False]


def test_an_unknown_language_lists_the_known_ones():
    with pytest.raises(InputError, match=r"de, el, en"):
        get_language("elvish")


@pytest.mark.parametrize(
    ("body", "hint"),
    [
        ("Nous présentons une approche de la traduction qui est fondée sur les données.", "French"),
        ("Wir zeigen, dass die Methode mit den Daten nicht besser ist als das Modell.", "German"),
        ("El mercado de trabajo no ayuda a los jóvenes, ni en las ciudades.", "Spanish"),
        ("자연어 처리는 인공지능의 중요한 분야이다.", "not English"),
        ("Мы показываем, что это не так, и что для них уже есть другой способ.", "Russian"),
        ("自然语言处理是人工智能的一个重要方向。", "segmenter"),
    ],
)
def test_another_language_is_noticed(body, hint):
    [note] = language_notes(text(body))
    assert hint in note


def test_terse_english_is_not_taken_for_another_language():
    assert not language_notes(
        text("Fast parallel sparse matrix solvers: design, tuning, tests, code")
    )


@given(PROSE)
def test_splitting_loses_nothing(raw):
    assert "".join(split(raw)) == raw


@given(PROSE)
def test_every_word_is_found_at_its_own_offsets(raw):
    found = Text(raw, EN)
    for i, word in enumerate(found.words):
        assert (found.starts[i], found.ends[i]) in found.spans(word.key)
        assert found.occurrences([word.key])[0][0] == len(found.find(word.key))
