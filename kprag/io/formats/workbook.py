"""Excel workbooks."""

import io
import zipfile
from collections.abc import Iterator
from itertools import islice
from typing import Any
from warnings import catch_warnings

from kprag.errors import InputError
from kprag.io import limits
from kprag.io.cells import EXCEL_ROW_LIMIT, unescape_xml
from kprag.io.columns import Options
from kprag.io.formats import grid
from kprag.io.formats.failures import parser_errors
from kprag.io.records import Record, Warnings
from kprag.io.streams import Input, unix_newlines


def records(source: Input, options: Options, warnings: Warnings) -> Iterator[Record]:
    """From every visible sheet that names its columns as well as the best one does."""
    with parser_errors(source.name, "an Excel workbook", "Save it as .xlsx or CSV, unencrypted."):
        sheets = _open(source).worksheets
        scores = {sheet.title: _score(sheet, options) for sheet in sheets}
        enough = min(2, max(scores.values()))
        for sheet in sheets:
            if scores[sheet.title] >= max(0, enough):
                label = f"sheet {sheet.title!r} " if len(sheets) > 1 else ""
                yield from grid.records(_rows(sheet, label), options, warnings, ragged=True)
            elif any(grid.filled(_rows(sheet))):
                warnings.log(f"skipped sheet {sheet.title!r}, which is hidden or has no records.")


def _open(source: Input) -> Any:
    from openpyxl import load_workbook

    data = source.read_bytes()
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        size = sum(member.file_size for member in archive.infolist())
    limits.check_expansion(source.name, len(data), size)
    limits.check_size(source.name, size, limits.MAX_FILE)
    with catch_warnings(action="ignore"):  # about styles and extensions, which are not read
        return load_workbook(io.BytesIO(data), read_only=True, data_only=True)


def _score(sheet: Any, options: Options) -> int:
    """Its best header's score, or -1 if it is empty or hidden."""
    top = islice(grid.filled(_rows(sheet)), grid.HEADER_WITHIN * (sheet.sheet_state == "visible"))
    return max((grid.header_score(cells, options) for _, cells in top), default=-1)


def _rows(sheet: Any, label: str = "") -> Iterator[grid.Row]:
    sheet.reset_dimensions()  # some programs record a wrong size
    for number, cells in enumerate(sheet.iter_rows(values_only=True), 1):
        if number > EXCEL_ROW_LIMIT:
            raise InputError(f"Sheet {sheet.title!r} has more rows than Excel allows. Use CSV.")
        yield (
            f"{label}row {number}",
            [unix_newlines(unescape_xml(c)) if isinstance(c, str) else c for c in cells],
        )
