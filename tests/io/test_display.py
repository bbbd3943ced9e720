import html
import re

from hypothesis import given
from hypothesis import strategies as st

from kprag.document import Document
from kprag.io import write_predictions
from kprag.io.display import as_html, as_text, printable
from kprag.prediction import Keyphrase, Prediction

PREDICTION = Prediction(
    Document("<script> costs $5 or $6", "[red]Tide gauge drift\x1b[2J", id="a"),
    [
        Keyphrase("Tide gauge", 0.9, True, [(5, 15)], reason="in the title"),
        Keyphrase("gauge drift", 0.8, True, [(10, 21)]),
        Keyphrase("<b>sea", 0.25, False, new=True),
    ],
    error="The LLM timed out.",
)


def test_text():
    assert as_text(PREDICTION).splitlines() == [
        "0.90  Tide gauge",
        "      in the title",
        "0.80  gauge drift",
        "0.25  <b>sea  (new term, not in the text)",
        "Error: The LLM timed out.",
    ]
    assert str(Prediction(Document())) == "(no keyphrases)"


def test_table_shows_markup_and_escapes_as_text(capsys):
    write_predictions([PREDICTION], format="table")
    assert capsys.readouterr().out.splitlines() == [
        "[red]Tide gauge drift\\x1b[2J  a",
        *(f"  {line}" for line in as_text(PREDICTION).splitlines()),
    ]


def test_html_merges_overlaps_and_lists_absent_phrases():
    page = as_html(PREDICTION)
    assert re.findall(r">([^<]*)</mark>", page) == ["Tide gauge drift", "&lt;b&gt;sea"]
    assert "&lt;script&gt; costs <span>$</span>5 or <span>$</span>6" in page
    assert "Not in the text" in page


@given(st.text('a <>&"$\\'), st.lists(st.tuples(st.integers(0, 9), st.integers(1, 9))))
def test_html_shows_exactly_the_text(text, spans):
    phrases = [Keyphrase(text, 1, True, [(start, start + size)]) for start, size in spans]
    page = as_html(Prediction(Document(text), phrases)).split("</div>")[0]
    assert html.unescape(re.sub("<[^>]*>", "", page)) == text


def test_printable():
    assert printable("é\x1b]0;x\x07\x9b\u202e\n") == "é\\x1b]0;x\\x07\\x9b\\u202e\n"
