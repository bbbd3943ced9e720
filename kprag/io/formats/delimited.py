"""CSV and tab-delimited text."""

import csv
import re
from collections.abc import Iterator
from itertools import islice

from kprag.errors import InputError
from kprag.io import limits
from kprag.io.columns import Options, find_columns, web_of_science_keywords
from kprag.io.formats import grid
from kprag.io.records import Record, Warnings

_DELIMITERS = ",;\t|"
_LINE = re.compile(r"[^\n]*\n|[^\n]+")
_NEEDED_QUOTES = re.compile(r'(^|\t)"[^"\t]*([,;\n]|"")|\A"', re.MULTILINE)


def records(text: str, options: Options, warnings: Warnings) -> Iterator[Record]:
    if text.startswith("```"):  # pasted from a chat
        text = text.rstrip().removesuffix("```")
    delimiter, _, header = _find_header(text, options)
    quoted = delimiter != "\t" or _quotes_its_cells(text, header)
    return grid.records(_rows(text, delimiter, quoted, warnings.name), options, warnings)


def looks_like_table(text: str, options: Options) -> bool:
    delimiter, index, header = _find_header(text, options)
    return (
        (index == 0 or delimiter == "\t")
        and grid.header_score(header, options) >= 2
        and find_columns(tuple(header), options).has_text
    )


def _find_header(text: str, options: Options) -> tuple[str, int, list[str]]:
    """The delimiter, index and cells of the line that names the most columns."""
    csv.field_size_limit(max(csv.field_size_limit(), limits.MAX_LINE))
    lines = (line for line in text[:200_000].split("\n") if line.strip(_DELIMITERS + " "))
    candidates = [
        (delimiter, index, next(csv.reader([line], delimiter=delimiter)))
        for index, line in enumerate(islice(lines, grid.HEADER_WITHIN))
        for delimiter in _DELIMITERS
    ]
    return max(
        candidates,
        key=lambda found: (grid.header_score(found[2], options), -found[1], len(found[2])),
        default=(",", 0, []),
    )


def _quotes_its_cells(text: str, header: list[str]) -> bool:
    """Spreadsheets quote tab-delimited cells. For Web of Science and others a quote is text."""
    if web_of_science_keywords(header) and not _NEEDED_QUOTES.search(text):
        return False
    try:
        cells = (cell for _, row in _rows(text, "\t", True, "") for cell in row)
        return not any("\t" in cell and "\n" in cell for cell in cells)  # swallowed rows
    except InputError:
        return False


def _rows(text: str, delimiter: str, quoted: bool, name: str) -> Iterator[grid.Row]:
    reader = csv.reader(
        (match[0] for match in _LINE.finditer(text)),
        delimiter=delimiter,
        quoting=csv.QUOTE_MINIMAL if quoted else csv.QUOTE_NONE,
        skipinitialspace=True,
        strict=True,
    )
    line = 1
    try:
        for cells in reader:
            yield f"line {line}", cells
            line = reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"{name}, line {line}: A quote is out of place ({error}). "
            'Close each quoted cell, and write a quote inside it as "".'
        ) from error
