import csv
import json
import os

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st
from openpyxl import load_workbook

from kprag.document import Document
from kprag.errors import InputError, OutputError
from kprag.io import (
    as_documents,
    as_prediction_row,
    read_documents,
    read_predictions,
    to_dataframe,
    write_documents,
    write_predictions,
)
from kprag.prediction import Keyphrase, Prediction

SHEETS = pytest.mark.parametrize("name", ["out.csv", "out.xlsx"])
SCOPUS = {
    "Title": "Tides",
    "Year": 2024,
    "Abstract": "They drift.",
    "Author Keywords": "",
    "EID": "e",
}
PHRASES = [Keyphrase("=1+1", 0.75, True, new=True), Keyphrase("Sea, North", 0.5, False)]


def predict(items, **options):
    return (Prediction(document, PHRASES) for document in as_documents(items, **options))


def read_cells(path):
    if path.suffix == ".xlsx":
        return [[cell.value or "" for cell in row] for row in load_workbook(path).active]
    with path.open(encoding="utf-8-sig", newline="") as file:
        return list(csv.reader(file))


def test_csv_keeps_own_columns_and_adds_suggestions(tmp_path):
    write_predictions(predict([SCOPUS]), tmp_path / "out.csv")
    assert (tmp_path / "out.csv").read_bytes().decode() == (
        "\ufeffTitle,Year,Abstract,Author Keywords,EID,"
        "suggested keyphrases,suggested new terms,suggestion scores\r\n"
        "Tides,2024,They drift.,,e,\"'=1+1; Sea, North\",'=1+1,0.75; 0.50\r\n"
    )


def test_only_the_reviewed_column_is_read_back(tmp_path):
    path = tmp_path / "out.xlsx"
    write_predictions(predict(["First.", "Second."]), path)
    book = load_workbook(path)
    sheet = book.active
    assert [cell.value for cell in sheet[1]][:4] == [
        "id",
        "body",
        "keyphrases",
        "suggested keyphrases",
    ]
    assert (sheet["D2"].value, sheet["D2"].data_type) == ("=1+1; Sea, North", "s")
    assert sheet.freeze_panes == "A2" and sheet["B2"].alignment.wrap_text
    sheet["C2"] = "tides, gauges"
    book.save(path)
    assert [d.keyphrases for d in read_documents(path)] == [["tides", "gauges"], []]
    with pytest.raises(InputError, match="never read as labels"):
        read_documents(path, keyphrases="Suggested Keyphrases")


@SHEETS
def test_predicting_a_sheet_again_replaces_its_suggestions(tmp_path, name):
    first, second = tmp_path / name, tmp_path / f"again-{name}"
    write_predictions(predict([SCOPUS]), first)
    write_predictions(predict(read_documents(first)), second)
    assert read_cells(first) == read_cells(second)


@SHEETS
def test_records_of_different_shapes_round_trip(tmp_path, name):
    wos = {"PT": "J", "TI": "A", "AB": "b", "DE": "x; y", "ID": "SEA"}
    midas = {"document": ["c", "d"], "tags": ["a;b"], "meta": {"n": 1}}
    other = {"Title": "Journal", "Name": "E", "Keywords": "machine", "Mine": "p/q"}
    documents = [
        *as_documents([SCOPUS, wos, midas, "Plain text."]),
        *as_documents([other], title="Name", keyphrases="Mine", separator="/"),
    ]
    for chosen in (documents, *([document] for document in documents)):
        write_predictions(predict(chosen), tmp_path / name)
        assert list(read_documents(tmp_path / name)) == chosen


PIECES = [*"a,;\"'=+-@|[] \t\n\x1bé😀", "_x001B_", "<r>", "1", "#N/A"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=6).map("".join).map(str.strip)


@SHEETS
@settings(max_examples=25)
@given(st.lists(st.builds(Document, TEXTS, TEXTS, st.lists(TEXTS.filter(bool)), TEXTS)))
def test_any_documents_round_trip_with_no_formula(tmp_path_factory, name, documents):
    path = tmp_path_factory.getbasetemp() / name
    write_predictions(predict(documents), path)
    assert list(read_documents(path)) == documents
    if name.endswith("xlsx"):
        assert all(cell.data_type != "f" for row in load_workbook(path).active for cell in row)
    else:
        assert not any(cell.startswith(("=", "+", "@")) for row in read_cells(path) for cell in row)


@SHEETS
def test_long_text_continues_in_further_columns(tmp_path, name):
    documents = [Document("Short."), Document("x" + " " * 40_000 + "=😀" * 20_000)]
    write_predictions(predict(documents), tmp_path / name)
    cells = [cell for row in read_cells(tmp_path / name) for cell in row]
    assert max(len(cell.encode("utf-16-le")) // 2 for cell in cells) <= 32_767
    assert list(read_documents(tmp_path / name)) == documents


def test_losing_part_of_a_long_text_is_an_error(tmp_path):
    path = tmp_path / "out.xlsx"
    write_predictions(predict(["a" * 40_000]), path)
    book = load_workbook(path)
    book.active.delete_cols(book.active.max_column)
    book.save(path)
    with pytest.raises(InputError, match=r"row 2: A long text continues in 'body \(part 2\)'"):
        list(read_documents(path))


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.jsonl", "out.jsonl.gz"])
def test_predictions_read_back(tmp_path, name):
    (prediction,) = predict([{**SCOPUS, "Author Keywords": "gold"}])
    write_predictions(prediction, tmp_path / name)
    expected = {"id": "e", "keyphrases": ["=1+1", "Sea, North"], "ranked": None}
    assert list(read_predictions(tmp_path / name)) == [expected] == [as_prediction_row(prediction)]


@pytest.mark.parametrize("format", [None, "csv", "table"])
def test_standard_output_gets_each_row_when_it_is_ready(capsys, format):
    def predictions():
        yield from predict([SCOPUS])
        out = capsys.readouterr().out
        assert "Sea, North" in out and out.startswith("{") == (format is None)

    write_predictions(predictions(), format=format)


@pytest.mark.parametrize("name", ["out.csv", "out.xlsx", "out.jsonl"])
def test_failed_run_keeps_the_earlier_output(tmp_path, name):
    def failing():
        yield from predict(["a"])
        raise KeyboardInterrupt

    (tmp_path / name).write_text("earlier")
    with pytest.raises(KeyboardInterrupt):
        write_predictions(failing(), tmp_path / name)
    assert [path.read_text() for path in tmp_path.iterdir()] == ["earlier"]


def test_inputs_and_folders_are_never_overwritten(tmp_path):
    folder = tmp_path / "in"
    folder.mkdir()
    (source := folder / "a.csv").write_text("text\na\n")
    (tmp_path / "soft.csv").symlink_to(source)
    os.link(source, tmp_path / "hard.csv")
    predictions = predict(["a"])
    for out in (source, tmp_path / "soft.csv", tmp_path / "hard.csv"):
        for inputs in ([source], [folder], str(source)):
            with pytest.raises(OutputError, match="would overwrite an input"):
                write_predictions(predictions, out, inputs=inputs)
    for out, message in (("in", "is a folder"), ("no/a.csv", "not exist"), ("a.doc", "--format")):
        with pytest.raises(OutputError, match=message):
            write_predictions(predictions, tmp_path / out)
    assert len(list(predictions)) == 1 and source.read_text() == "text\na\n"


def test_documents_round_trip(tmp_path):
    documents = [Document("é\u2028\ud800 b", "T", ["x; y"], "1")]
    write_documents(documents, tmp_path / "a.jsonl")
    (line,) = (tmp_path / "a.jsonl").read_text("utf-8").splitlines()
    assert list(json.loads(line)) == ["id", "title", "body", "keyphrases"]
    assert list(read_documents(tmp_path / "a.jsonl")) == documents


def test_dataframe():
    pytest.importorskip("pandas")
    frame = to_dataframe(predict([SCOPUS]))
    assert frame.to_dict("records") == [
        {
            **SCOPUS,
            "suggested keyphrases": ["=1+1", "Sea, North"],
            "suggested new terms": ["=1+1"],
            "suggestion scores": [0.75, 0.5],
        }
    ]
    assert list(as_documents(frame)) == list(as_documents([SCOPUS]))
