"""Rows of cells as records: what CSV files and workbooks have in common."""

from collections import Counter
from collections.abc import Iterable, Iterator, Sequence
from itertools import chain, islice, zip_longest
from typing import Any

from kprag.errors import InputError
from kprag.io.cells import EXCEL_CELL_LIMIT, join_long, unguard
from kprag.io.columns import Options, find_columns
from kprag.io.records import Record, Warnings, first_filled

HEADER_WITHIN = 30  # filled rows; a title and notes may stand above it
Row = tuple[str, Sequence[Any]]  # its place and its cells


def header_score(cells: Sequence[Any], options: Options) -> int:
    """How many of id, title, body and keyphrases a row names."""
    return sum(map(bool, find_columns(_names(cells), options)))


def filled(rows: Iterable[Row]) -> Iterator[Row]:
    return (row for row in rows if any(map(_is_filled, row[1])))


def records(
    rows: Iterable[Row], options: Options, warnings: Warnings, ragged: bool = False
) -> Iterator[Record]:
    """`ragged` allows cells to the right of the header, which in CSV mean a misplaced comma."""
    rows = filled(rows)
    if not (top := list(islice(rows, HEADER_WITHIN))):
        return
    start = _find_header([cells for _, cells in top], options)
    header = _names(top[start][1])
    for place, cells in top[:start]:
        if _width(cells) > 2 or _width(cells) == _width(header) == 2:  # more than a title
            warnings.add("skipped for standing above the header.", place)
    columns = find_columns(header, options)
    for place, cells in chain(top[start + 1 :], rows):
        if _text(cells[0]).lstrip("\ufeff") == header[0] and _names(cells)[1:] == header[1:]:
            continue  # the header again, where exports were pasted together
        try:
            fields = _fields(header, cells, ragged)
        except InputError as error:
            raise InputError(f"{warnings.name}, {place}: {error}") from error
        if columns.has_text and not first_filled(fields, chain(*columns)):
            warnings.add("skipped for having no text, id or keyphrases.", place)
            continue
        if any(isinstance(cell, str) and len(cell) == EXCEL_CELL_LIMIT for cell in cells):
            warnings.add("with a cell that Excel cut short. Use the original file.", place)
        yield Record(place, fields)


def _find_header(rows: list[Sequence[Any]], options: Options) -> int:
    """One usual name could be a record's value, so such a row must be wider than those above."""
    scores = [header_score(cells, options) for cells in rows]
    widths = [_width(cells) for cells in rows]
    candidates = [
        index
        for index, score in enumerate(scores)
        if score > 1 or widths[index] > max(widths[:index], default=0)
    ]
    return max(candidates, key=lambda index: (scores[index], widths[index], -index))


def _width(cells: Sequence[Any]) -> int:
    return sum(map(_is_filled, cells))


def _fields(header: tuple[str, ...], cells: Sequence[Any], ragged: bool) -> dict[str, Any]:
    if not ragged and any(map(_is_filled, cells[len(header) :])):
        raise InputError(
            f"The row has {len(cells)} cells, and the header has {len(header)}. "
            "Put quotes around a cell that holds the delimiter."
        )
    fields = {}
    for number, (name, cell) in enumerate(zip_longest(header, cells), 1):
        if name or _is_filled(cell):
            value = unguard(cell) if isinstance(cell, str) else cell
            fields[name or f"column {number}"] = value
    return join_long(fields)


def _names(cells: Sequence[Any]) -> tuple[str, ...]:
    """A header's names, with repeated ones told apart: `Keyword`, `Keyword[2]`."""
    uses: Counter[str] = Counter()
    names = []
    for cell in cells:
        name = unguard(_text(cell))
        uses[name] += 1
        names.append(f"{name}[{uses[name]}]" if name and uses[name] > 1 else name)
    return tuple(names)


def _text(cell: Any) -> str:
    return "" if cell is None else str(cell).strip()


def _is_filled(cell: Any) -> bool:
    return bool(_text(cell))
