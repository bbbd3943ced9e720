"""Reversible changes that keep a cell's text whole and inert in a spreadsheet."""

import re
from typing import Any

from kprag.errors import InputError

EXCEL_CELL_LIMIT = 32_767  # in UTF-16 units
EXCEL_ROW_LIMIT = 1_048_576
EXCEL_COLUMN_LIMIT = 16_384
_CONTINUES = " […continued in a later column]"
_CONTINUED = "[…]"
_PART = re.compile(r".* \(part \d+\)", re.DOTALL)
_FORMULA = re.compile(r"'*(\s*[=+\-@＝＋－＠]|[\t\r])")
_NUMBER = re.compile(r"-\d+(\.\d+)?")
# Characters that XML cannot hold, which .xlsx spells like `_x001B_`.
_NOT_XML = re.compile("[\x00-\x08\x0b-\x1f\ud800-\udfff\ufffe\uffff]|_(?=x[0-9A-Fa-f]{4})")
_XML_ESCAPE = re.compile(r"_x(00[01][0-9A-Fa-f]|005F|D[89A-F][0-9A-F]{2}|FFF[EF])_")


def guard(text: str) -> str:
    """Put an apostrophe before what a spreadsheet would take for a formula."""
    return f"'{text}" if _FORMULA.match(text) and not _NUMBER.fullmatch(text) else text


def unguard(text: str) -> str:
    return text[1:] if text.startswith("'") and _FORMULA.match(text, 1) else text


def escape_xml(text: str) -> str:
    return _NOT_XML.sub(lambda match: f"_x{ord(match[0]):04X}_", text)


def unescape_xml(text: str) -> str:
    return _XML_ESCAPE.sub(lambda match: chr(int(match[1], 16)), text)


def part_name(column: str, number: int) -> str:
    return column if number == 1 else f"{column} (part {number})"


def split_long(value: Any) -> list[Any]:
    """Parts that each fit in a cell. All but the last say that they continue."""
    if not isinstance(value, str):
        return [value]
    parts: list[str] = []
    start, room = 0, EXCEL_CELL_LIMIT - 100
    while True:
        size = room
        while _width(part := value[start : start + size]) > room:
            size //= 2
        part = _CONTINUED + part if parts else part
        start += size
        if start >= len(value):
            return [*parts, part]
        parts.append(part + _CONTINUES)


def join_long(row: dict[str, Any]) -> dict[str, Any]:
    """Undo `split_long` across a row."""
    for column in list(row):
        parts = [row.get(column)]
        while isinstance(parts[-1], str) and parts[-1].endswith(_CONTINUES):
            name = part_name(column, len(parts) + 1)
            if row.get(name) is None:
                raise InputError(f"A long text continues in {name!r}, which is gone. Restore it.")
            parts[-1] = parts[-1].removesuffix(_CONTINUES)
            parts.append(str(row.pop(name)).removeprefix(_CONTINUED))
        if len(parts) > 1:
            row[column] = "".join(map(str, parts))
    return {column: value for column, value in row.items() if value or not _PART.fullmatch(column)}


def _width(text: str) -> int:
    return len(escape_xml(text).encode("utf-16-le", "surrogatepass")) // 2
