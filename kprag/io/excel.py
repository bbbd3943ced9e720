"""Rows as a workbook that is pleasant to review."""

from collections.abc import Iterator
from copy import copy
from itertools import chain, islice
from typing import Any

from kprag.io.cells import escape_xml, guard
from kprag.io.columns import Options, find_columns, is_suggestion

_GREY, _BLUE, _YELLOW = "E7E6E6", "DDEBF7", "FFF2CC"
_ROW_HEIGHT = 110  # points: seven lines, so that one long abstract does not fill the screen
_ROWS_MEASURED = 200


def write_xlsx(rows: Iterator[list[Any]], file: Any) -> None:
    """Suggestions are blue, and the column that is read back as labels is yellow."""
    from openpyxl import Workbook
    from openpyxl.utils import get_column_letter

    header = next(rows)
    sample = list(islice(rows, _ROWS_MEASURED))
    labels = find_columns(tuple(header), Options()).keyphrases
    colours = [_YELLOW if n in labels else _BLUE if is_suggestion(n) else None for n in header]

    book = Workbook(write_only=True)
    sheet = book.create_sheet("Keyphrases")
    sheet.freeze_panes = "A2"
    sheet.sheet_format.defaultRowHeight, sheet.sheet_format.customHeight = _ROW_HEIGHT, True
    sheet.row_dimensions[1].height = 22
    for index, name in enumerate(header):
        longest = max((len(str(row[index] or "")) for row in sample), default=0)
        width = 40 if name in labels else _width(name, longest)
        sheet.column_dimensions[get_column_letter(index + 1)].width = width

    headings = [_style(sheet, colour or _GREY, bold=True) for colour in colours]
    sheet.append([_cell(name, style) for name, style in zip(header, headings, strict=True)])
    styles = [_style(sheet, colour, bold=False) for colour in colours]
    last = 1
    for row in chain(sample, rows):
        sheet.append([_cell(value, style) for value, style in zip(row, styles, strict=True)])
        last += 1
    sheet.auto_filter.ref = f"A1:{get_column_letter(len(header))}{last}"
    book.save(file)


def _width(name: str, longest: int) -> int:
    return 80 if longest > 300 else min(40, max(len(name) + 5, longest + 2))


def _style(sheet: Any, colour: str | None, bold: bool) -> Any:
    """An empty cell to copy."""
    from openpyxl.cell import WriteOnlyCell
    from openpyxl.styles import Alignment, Border, Font, PatternFill, Side

    cell = WriteOnlyCell(sheet)
    cell.font = Font(name="Calibri", size=11, bold=bold)
    cell.alignment = Alignment(wrap_text=True, vertical="top")
    cell.border = Border(bottom=Side("thin", color="BFBFBF"))
    if colour:
        cell.fill = PatternFill("solid", fgColor=colour)
    return cell


def _cell(value: Any, style: Any) -> Any:
    cell = copy(style)
    if not isinstance(value, str):
        cell.value = value
    elif value:
        # A string cell is inert. Only an apostrophe that reading would drop needs doubling.
        cell.value = escape_xml(guard(value) if value.startswith("'") else value)
        cell.data_type = "s"
        if guard(value) != value:
            cell._style = copy(style._style)
            cell.quotePrefix = True  # so that it stays text when edited
    return cell
