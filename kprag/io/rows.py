"""A table of predictions as rows that a spreadsheet can hold, header first."""

import json
import tempfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import closing
from itertools import chain, islice
from typing import Any

from kprag.errors import OutputError
from kprag.io.cells import EXCEL_COLUMN_LIMIT, EXCEL_ROW_LIMIT, part_name, split_long
from kprag.io.columns import SUGGESTION_COLUMNS
from kprag.io.records import Warnings
from kprag.io.sheet import Entry, Layout, to_entry, to_row
from kprag.prediction import Prediction


def complete_rows(predictions: Iterable[Prediction], for_excel: bool) -> Iterator[list[Any]]:
    """A header that suits every record, then the rows, which wait on disk until it is known."""
    layout = Layout()
    parts: Counter[str] = Counter()
    with tempfile.TemporaryFile("w+", encoding="ascii") as spool:
        for number, entry in enumerate(map(to_entry, predictions), 2):
            if for_excel and number > EXCEL_ROW_LIMIT:
                raise OutputError("There are more rows than Excel allows. Write CSV instead.")
            layout.include(entry)
            spool.write(json.dumps(entry) + "\n")

        def entries() -> Iterator[Entry]:
            spool.seek(0)
            return map(json.loads, spool)

        header = layout.header()
        for entry in entries():
            parts |= _count_parts(entry, header)
        if for_excel and len(header) + parts.total() > EXCEL_COLUMN_LIMIT:
            raise OutputError("There are more columns than Excel allows. Write CSV instead.")
        yield from _rows(entries(), header, parts)


def streamed_rows(predictions: Iterable[Prediction]) -> Iterator[list[Any]]:
    """Each row as soon as it is ready, under a header that suits the first record."""
    entries = map(to_entry, predictions)
    first = list(islice(entries, 1))
    layout = Layout()
    layout.suggestions.update(SUGGESTION_COLUMNS)
    for entry in first:
        layout.include(entry)
    header = layout.header()
    parts = _count_parts(first[0], header) if first else Counter()
    yield from _rows(chain(first, entries), header, parts)


def _rows(
    entries: Iterable[Entry], header: tuple[str, ...], parts: Counter[str]
) -> Iterator[list[Any]]:
    """Long cells continue in columns at the far right."""
    extra = [part_name(name, number + 2) for name in parts for number in range(parts[name])]
    yield [*header, *extra]
    with closing(Warnings("The CSV output")) as warnings:
        for entry in entries:
            row, place = to_row(entry, header), f"id {entry['roles']['id']}"
            if entry["own"].keys() - row.keys():
                warnings.add("lost columns that the first record lacks. Use --out.", place)
            for name in header:
                pieces = split_long(row[name])
                if len(pieces) > parts[name] + 1:
                    warnings.add("with a cell that Excel would cut short. Use --out.", place)
                else:
                    row.update({part_name(name, n): piece for n, piece in enumerate(pieces, 1)})
            yield [row.get(name) for name in (*header, *extra)]


def _count_parts(entry: Entry, header: tuple[str, ...]) -> Counter[str]:
    """How many further cells each column needs."""
    return +Counter({k: len(split_long(cell)) - 1 for k, cell in to_row(entry, header).items()})
