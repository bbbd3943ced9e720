import pytest
from hypothesis import given
from hypothesis import strategies as st

from kprag.llm.backends.stopping import finished_list
from kprag.llm.formats import FORMATS
from kprag.llm.parsing import is_refusal, parse
from kprag.llm.voting import vote
from kprag.text import get_language

PHRASES = ["3D printing", "1,3-butadiene", "802.11ax"]
REPLIES = [
    "3D printing; 1,3-butadiene; 802.11ax",
    "Keywords: 3D printing, 1,3-butadiene, 802.11ax.",
    "**Key phrases:** 3D printing, 1,3-butadiene, and 802.11ax",
    '["3D printing", "1,3-butadiene", "802.11ax"]',
    "['3D printing', '1,3-butadiene', '802.11ax']",
    '"3D printing", "1,3-butadiene", "802.11ax"',
    '{"keyphrases": ["3D printing", "1,3-butadiene", "802.11ax"]}',
    '{"keyphrases": ["3D printing", "1,3-butadiene", "802.11ax",]}',
    '{"title": "x", "keywords": "3D printing; 1,3-butadiene; 802.11ax"}',
    '[{"phrase": "3D printing", "score": 1}, {"phrase": "1,3-butadiene"}, {"text": "802.11ax"}]',
    'Sure!\n```json\n{\n "keyphrases": [\n "3D printing",\n "1,3-butadiene", "802.11ax"]}\n```',
    "Here they are:\n\n1. 3D printing\n2. 1,3-butadiene\n3. 802.11ax\n\nLet me know if that helps!",
    "Sure, here you go.\n- **3D printing**\n- **1,3-butadiene**\n- **802.11ax**\nAnything else?",
    "1) **3D printing**: a process\n2) **1,3-butadiene** - a gas\n3) 802.11ax: a standard; new",
    "Here are the keyphrases:\n3D printing\n1,3-butadiene\n802.11ax\nI hope this helps.",
    "I'm sorry for the wait. The keywords are: 3D printing, 1,3-butadiene, 802.11ax",
    "I can't see a title, but here are the topics:\n- 3D printing\n- 1,3-butadiene\n- 802.11ax",
    "The main keyphrases are 3D printing, 1,3-butadiene, and 802.11ax.",
    "Mots-clés : 3D printing, 1,3-butadiene, 802.11ax",
    "Schlüsselwörter: 3D printing; 1,3-butadiene; 802.11ax",
    "3D printing; 1,3-butadiene; 802.11ax\n\nThe keyphrases are ordered by importance.",
    "The main keyphrases are listed below.\n3D printing, 1,3-butadiene, 802.11ax",
    "Ich kann folgende vorschlagen:\n- 3D printing\n- 1,3-butadiene\n- 802.11ax",
    "There is no title, so I used the abstract.\n\n1. 3D printing\n2. 1,3-butadiene\n3. 802.11ax",
    "1、3D printing\n2、1,3-butadiene\n3、802.11ax",
    "3D printing，1,3-butadiene\n802.11ax",
    '{"keyphrases": ["3D printing", "1,3-butadiene", "802.11ax"], "error": "none"}',
    "1. 3D printing - a process\n2. 1,3-butadiene - the gas\n3. 802.11ax",
    "1. 3D printing 2. 1,3-butadiene 3. 802.11ax",
    "- 3D printing, 1,3-butadiene, 802.11ax",
    "[3D printing, 1,3-butadiene, 802.11ax]",
    "3D printing、1,3-butadiene，802.11ax",
    '{"keyphrases": "3D printing, 1,3-butadiene, 802.11ax"}',
    "{“keyphrases”: [“3D printing”, “1,3-butadiene”, “802.11ax”]}",
    "| # | Phrase |\n|---|---|\n| 1 | 3D printing |\n| 2 | 1,3-butadiene |\n| 3 | 802.11ax |",
]
phrase_lists = st.lists(st.from_regex(r"[a-z]{2}[0-9é+#]{1,4}( [a-z]{2,6})?", fullmatch=True))


@pytest.mark.parametrize(
    "thinking", ["", '<think>Maybe ["a"]; or\n- b</think>\n', "a; b</think>", "[THINK]a; b[/THINK]"]
)
@pytest.mark.parametrize("reply", REPLIES)
def test_every_form_gives_the_same_phrases(thinking, reply):
    assert parse(thinking + reply) == PHRASES


@pytest.mark.parametrize("separator", ["; ", ", ", "\n"])
def test_technical_terms_stay_whole(separator):
    terms = ["C++", "C", "C#", ".NET", "A*", "N,N-dimethylamine", "f(x, y)", "keyword spotting"]
    terms += ["2.5D", "5G", "sorry state", "U.S."]
    assert parse(separator.join(terms)) == terms


@pytest.mark.parametrize(
    "reply",
    [
        "I'm sorry, but I can't help with that.",
        "I cannot extract keyphrases from this text; it is empty.",
        "I apologize, but no document was given.\nPlease send one.",
        "As an AI language model, I have no view.",
        "None.",
        "Keyphrases: I'm sorry, but I see no text.",
        "I'm sorry, I can't help with that. You could:\n1. Contact a doctor\n2. Call a helpline",
        "Désolé, je ne peux pas répondre à cette demande.",
        "Es tut mir leid, aber dabei kann ich nicht helfen.",
        "Lo siento, no puedo ayudar con eso.",
        "Извините, я не могу помочь.",
    ],
)
def test_a_refusal_gives_no_phrases(reply):
    assert parse(reply) == []
    assert is_refusal(reply)


@pytest.mark.parametrize(
    "reply",
    ["alpha; beta; gam", "alpha; beta;", "- alpha\n- beta\n- gam", '{"k": ["alpha", "beta", "gam'],
)
def test_truncation_loses_only_the_cut_phrase(reply):
    assert parse(reply, truncated=True) == ["alpha", "beta"]


@given(phrase_lists, st.sampled_from(list(FORMATS)))
def test_what_a_format_writes_is_read_back(phrases, name):
    assert parse(FORMATS[name].write(phrases)) == phrases


@given(st.text(st.sampled_from("ab1 ;,.:-*\"'[]{}\\\n\x1b")), st.booleans())
def test_any_reply_gives_clean_phrases(reply, truncated):
    for phrase in parse(reply, truncated):
        assert phrase == phrase.strip() != ""
        assert phrase.isprintable()


@pytest.mark.parametrize(
    "reply",
    [
        "The text is too short to extract keywords.",
        "The service is overloaded, please try again later.",
        '{"error": "rate limit exceeded"}',
    ],
)
def test_prose_and_errors_are_not_phrases(reply):
    assert parse(reply) == []


@pytest.mark.parametrize(
    "terms",
    [
        ["Galaxies: evolution", "stars"],
        ["Sun: corona", "Sun: flares"],
        ["Anemia, Sickle Cell", "x"],
    ],
)
def test_subject_headings_keep_their_punctuation(terms):
    assert parse("; ".join(terms)) == terms
    assert parse("1. Anemia, Sickle Cell") == ["Anemia, Sickle Cell"]


def test_a_phrase_about_keywords_is_not_a_label():
    assert parse("1. Keyword spotting: a task\n2. Keyword 2: speech") == [
        "Keyword spotting",
        "speech",
    ]


def test_recurring_phrases_outrank_early_ones():
    lists = [["rare", "Neural Networks", "graphs"], ["graph", "neural network", "graph"]]
    scores = vote(lists, get_language().key)
    assert list(scores) == ["graphs", "Neural Networks", "rare"]
    assert list(scores.values()) == pytest.approx([23 / 24, 21 / 22, 1 / 2])


@given(st.lists(phrase_lists, max_size=4))
def test_votes_are_sorted_scores_of_distinct_phrases(lists):
    key = get_language().key
    scores = vote(lists, key)
    assert sorted(map(key, scores)) == sorted({key(p) for phrases in lists for p in phrases})
    assert list(scores.values()) == sorted(scores.values(), reverse=True)
    assert all(0 < score <= 1 for score in scores.values())


@pytest.mark.parametrize(
    ("text", "phrases"),
    [
        ('{"keyphrases": ["alpha", "beta"]', ["alpha", "beta"]),
        ("Keyphrases: alpha; beta\n", ["alpha", "beta"]),
        ("- alpha\n- beta\n\nThese", ["alpha", "beta"]),
        ('{"keyphrases": ["alpha", "alpha", "alpha", "', ["alpha"] * 3),
        ("Keyphrases: alpha, alpha, alpha, al", ["alpha"] * 3),
        ("Keyphrases: alpha; very very very very very", ["alpha"]),
    ],
)
def test_generation_stops_at_the_end_of_a_list_or_in_a_loop(text, phrases):
    assert parse(finished_list(text)) == phrases


@pytest.mark.parametrize("name", FORMATS)
def test_generation_does_not_stop_inside_a_list(name):
    text = FORMATS[name].write([*PHRASES, "[Fe/H]", "x[1]"]).removesuffix("]}")
    assert [text[:end] for end in range(len(text)) if finished_list(text[:end])] == []
