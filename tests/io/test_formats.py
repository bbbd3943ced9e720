import gzip
import json

import pytest
from openpyxl import Workbook
from pypdf import PdfWriter
from pypdf.generic import DictionaryObject, NameObject, StreamObject

from kprag.errors import InputError
from kprag.io import read_documents

TITLE, BODY = '"Slow" tides & F# in Århus', "Gauges drift by 5%; we correct them, daily."
PHRASES = ["tide gauges", "F#", "Århus"]
CELLS = '"""Slow"" tides & F# in Århus"{0}"Gauges drift by 5%; we correct them, daily."{0}'
COMMAS, JOINED = CELLS.format(","), "; ".join(PHRASES)

# File name: encoding, content, and the id if the export has one.
EXPORTS = {
    "scopus.csv": (
        "utf-8-sig",
        f"Title,Abstract,Author Keywords,Index Keywords,DOI,EID\n{COMMAS}{JOINED},Sea,10.1/a,e1\n",
        "e1",
    ),
    "savedrecs.txt": (
        "utf-16",
        f"PT\tTI\tDE\tID\tAB\tUT\r\nJ\t{TITLE}\t{JOINED}\tSEA\t{BODY}\tWOS:1\t\r\n",
        "WOS:1",
    ),
    "savedrecs-resaved.txt": (
        "utf-16",
        "pt\tid\tti\tab\tde\tut\r\nJ\tSEA\t" + CELLS.format("\t") + f"{JOINED}\tWOS:1\r\n",
        "WOS:1",
    ),
    "savedrecs-plain.txt": (
        "utf-8-sig",
        f"FN Web of Science\nVR 1.0\nPT J\nTI {TITLE}\nDE tide\n   gauges; F#; Århus\nID SEA\n"
        f"AB {BODY}\nUT WOS:1\nER\n\nEF",
        "WOS:1",
    ),
    "zotero.csv": (
        "utf-8",
        "Key,Publication Title,Short Title,Title,Abstract Note,Manual Tags,Automatic Tags\n"
        f"Z1,Oceans,Tides,{COMMAS}{JOINED},Sea\n",
        "Z1",
    ),
    "dspace.csv": (
        "utf-8",
        "id,dc.title[],dc.title[en],dc.description.abstract[en_US],dc.subject[en],dc.subject\n"
        f"7,,{COMMAS}tide gauges||F#,Århus\n",
        "7",
    ),
    "european.csv": (
        "cp1252",
        "Holdings;;\r\n;;\r\n TITLE ;abstract;Key words\r\n"
        + CELLS.format(";")
        + "tide gauges, F#, Århus\r\n;;\r\n",
        None,
    ),
    "pandas.csv": ("utf-8", f',title,text,tags\n0,{COMMAS}"{PHRASES}"\n', None),
    "pasted.csv": ("utf-8", f"```csv\ntitle,text,tags\n{COMMAS}{JOINED}\n```\n", None),
    "numbered.csv": (
        "utf-8",
        f"Title,Text,Keyword 1,Keyword 2,Keyword 2\n{COMMAS}tide gauges,F#,Århus\n",
        None,
    ),
    "library.ris": (
        "utf-8-sig",
        f"TY  - JOUR\r\nT1  - {TITLE}\r\nN2  - Gauges drift by 5%;\r\nwe correct them, daily.\r\n"
        "KW  - tide gauges; F#\r\nKW  - Århus\r\nDO  - 10.1/a\r\n",
        "10.1/a",
    ),
    "pubmed-set.txt": (
        "utf-8",
        f"PMID- 42\nTI  - {TITLE}\nAB  - Gauges drift by 5%; we\n      correct them, daily.\n"
        "MH  - Humans\nOT  - *tide gauges\nOT  - F#\nOT  - Århus\n",
        "42",
    ),
    "library.bib": (
        "ascii",
        '@article{tide24,\n Title = {{"Slow" tides \\& F\\# in {\\AA}rhus}},\n'
        " abstract = {Gauges drift by 5%; we\n   correct {them}, daily.},\n keywords = {Sea},\n"
        " author_keywords = {tide gauges; F\\#; {\\AA}rhus}\n}",
        "tide24",
    ),
    "lines.json": (
        "utf-16",
        json.dumps({"title": TITLE, "abstract": BODY, "keyword": ";".join(PHRASES)}) + "\n",
        None,
    ),
    "wrapped.json": (
        "utf-8-sig",
        json.dumps({"data": [{"id": 0, "Title": TITLE, "Text": BODY, "Tags": PHRASES}]}, indent=1),
        "0",
    ),
}


def contents(path, **options):
    return [(d.title, d.body, d.keyphrases) for d in read_documents(path, **options)]


@pytest.mark.parametrize("suffix", ["", ".gz"])
@pytest.mark.parametrize("name", EXPORTS)
def test_exports_read_with_no_options(tmp_path, caplog, name, suffix):
    encoding, text, id = EXPORTS[name]
    path = tmp_path / f"{name}{suffix}"
    path.write_bytes(gzip.compress(text.encode(encoding)) if suffix else text.encode(encoding))
    (document,) = read_documents(path)
    assert (document.title, document.body, document.keyphrases) == (TITLE, BODY, PHRASES)
    assert document.id == id if id else len(document.id) == 16
    assert not caplog.text


def test_workbook_reads_each_sheet_of_records(tmp_path, caplog):
    book = Workbook()
    book.active.append(["Read me first"])
    for name, id in (("2023", 1.0), ("2024", 2)):
        sheet = book.create_sheet(name)
        for row in (["Holdings"], [], [None, "ID", "Title", "Abstract"], [None, id, 1984, BODY]):
            sheet.append(row)
    book.save(tmp_path / "a.xlsx")
    documents = read_documents(tmp_path / "a.xlsx")
    assert [(d.id, d.title, d.body) for d in documents] == [(n, "1984", BODY) for n in "12"]
    assert "skipped sheet 'Sheet'" in caplog.text


def test_parquet_with_token_lists(tmp_path):
    from pyarrow import Table, parquet

    row = {
        "document": ["Tides", "drift"],
        "extractive_keyphrases": ["tides"],
        "abstractive_keyphrases": ["sea level"],
    }
    parquet.write_table(Table.from_pylist([row]), tmp_path / "a.parquet")
    assert contents(tmp_path / "a.parquet") == [("", "Tides drift", ["tides", "sea level"])]


def test_mesh_is_used_when_asked_for_or_when_the_file_has_no_other_terms(tmp_path):
    path = tmp_path / "a.nbib"
    mesh = "PMID- 1\nTI  - A\nMH  - *Gout/therapy\nMH  - Anemia, Sickle Cell\n\n"
    path.write_text(mesh)
    assert contents(path)[0][2] == ["Gout", "Anemia, Sickle Cell"]
    path.write_text(f"{mesh}PMID- 2\nTI  - B\nOT  - uric acid\n")
    assert [row[2] for row in contents(path)] == [[], ["uric acid"]]
    assert contents(path, keyphrases="MH")[0][2] == ["Gout", "Anemia, Sickle Cell"]


def test_ris_as_endnote_writes_it(tmp_path):
    path = tmp_path / "a.txt"
    path.write_text(
        "Provider: A\n\nTY  - JOUR\nT1  - Other\nTI  - A\nAB  - One.\nAB  - Two,\n"
        "ER-positive.\n\nKW  - Anemia, Sickle Cell\ngout\nER  -\n"
    )
    assert contents(path) == [("A", "One. Two, ER-positive.", ["Anemia, Sickle Cell", "gout"])]


def test_broken_bibtex_is_counted_and_located(tmp_path, caplog):
    path = tmp_path / "a.bib"
    path.write_text("@book{a, title={{A}: $5 or $6}}\n\n@book{b, title={B\n@book{c, title={C}}\n")
    assert [row[0] for row in contents(path)] == ["A: $5 or $6", "C"]
    assert "1 record (line 3) skipped" in caplog.text


def test_latex_styles_keep_their_text(tmp_path):
    (tmp_path / "a.bib").write_text(r"@book{a, title={\texttt{grep} in \textless{}5 $\mu$s}}")
    assert contents(tmp_path / "a.bib")[0][0] == "grep in <5 μs"


def write_pdf(path, content):
    writer = PdfWriter()
    page = writer.add_blank_page(200, 200)
    font = {"/Type": "/Font", "/Subtype": "/Type1", "/BaseFont": "/Helvetica"}
    resource = DictionaryObject({NameObject(k): NameObject(v) for k, v in font.items()})
    for key in ("/F1", "/Font"):
        resource = DictionaryObject({NameObject(key): resource})
    page[NameObject("/Resources")] = resource
    stream = StreamObject()
    stream.set_data(content)
    page.replace_contents(stream.flate_encode())
    writer.write(path)


def test_pdfs(tmp_path, caplog):
    write_pdf(tmp_path / "paper.pdf", b"BT /F1 12 Tf 10 100 Td (Tide gauges drift.) Tj ET")
    write_pdf(tmp_path / "scan.pdf", b"")
    with pytest.raises(InputError, match=r"scan\.pdf has no text layer"):
        contents(tmp_path / "scan.pdf")
    assert contents(tmp_path) == [("", "Tide gauges drift.", [])]
    assert "(scan.pdf) skipped" in caplog.text


def test_pdf_that_expands_hugely_is_refused(tmp_path):
    write_pdf(tmp_path / "a.pdf", b" " * 21_000_000)
    with pytest.raises(InputError, match="page 1 is over the limit"):
        contents(tmp_path / "a.pdf")
