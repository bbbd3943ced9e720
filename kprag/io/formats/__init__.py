"""One parser for each kind of file, and the choice between them."""

import re
from collections.abc import Iterator

from kprag.io.columns import Options
from kprag.io.formats import bibtex, citations, delimited, jsons, parquet, texts, workbook
from kprag.io.records import Record, Warnings
from kprag.io.streams import Input, extension

_JSON = (".jsonl", ".ndjson", ".json")
_TABLES = (".csv", ".tsv", ".tab")
_CITATIONS = {".ris": citations.ris, ".nbib": citations.pubmed, ".bib": bibtex.records}
_PROSE = (".md", ".markdown")
EXTENSIONS = (*_JSON, *_TABLES, ".xlsx", ".parquet", *_CITATIONS, ".txt", *_PROSE, ".pdf")

# Exports often come as `.txt`, and standard input has no extension.
_CITATION_STARTS = {
    citations.ris: re.compile(r"\s*(.*\n){0,8}?TY  - "),
    citations.pubmed: re.compile(r"\s*PMID- "),
    citations.web_of_science: re.compile(r"\s*FN .*\nVR "),
    bibtex.records: re.compile(r"\s*(.*\n){0,8}?@\w+\{[^\s,]+,\s*\w+\s*="),
}


def parse(source: Input, options: Options, warnings: Warnings) -> Iterator[Record] | texts.Text:
    """The records of an input, or its text if it is one document."""
    suffix, head = extension(source.path), source.stream.peek()
    if suffix == ".pdf" or head.startswith(b"%PDF-"):
        return texts.pdf(source, warnings)
    if suffix == ".xlsx" or head.startswith(b"PK\x03\x04"):
        return workbook.records(source, options, warnings)
    if suffix == ".parquet":
        return parquet.records(source)
    if suffix in _JSON or (suffix not in _PROSE and jsons.starts_like_json(head)):
        return jsons.records(source, options)
    return _parse_text(source.read_text(), suffix, options, warnings)


def _parse_text(
    text: str, suffix: str, options: Options, warnings: Warnings
) -> Iterator[Record] | texts.Text:
    if suffix in _TABLES:
        return delimited.records(text, options, warnings)
    if suffix in _CITATIONS:
        return _CITATIONS[suffix](text, warnings)
    if suffix not in _PROSE:
        for parser, start in _CITATION_STARTS.items():
            if start.match(text[:4000].lstrip()):
                return parser(text, warnings)
        if delimited.looks_like_table(text, options):
            return delimited.records(text, options, warnings)
    return texts.Text(text) if text or suffix else iter(())
