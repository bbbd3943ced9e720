"""A field's value as text or as a list of phrases, and back."""

import ast
import json
import re
from collections.abc import Sequence
from contextlib import suppress
from typing import Any

from kprag.errors import InputError

_COMMA = re.compile(r"(?<!\d),|,(?!\d)")  # not the one in "1,3-butadiene"
_SEMICOLON = re.compile(r"[;；\n]| \| ")
_PRINTED_LIST = re.compile(r"""\[\s*(["'].*["'],?)?\s*\]""", re.DOTALL)


def as_string(value: Any) -> str:
    """Missing values are empty, 12.0 is "12", and a list of tokens is joined."""
    if isinstance(value, str):
        return value
    if hasattr(value, "tolist"):
        value = value.tolist()
    if value is None or value != value:
        return ""
    if isinstance(value, list | tuple):
        return " ".join(map(as_string, value))
    if isinstance(value, dict | bytes):
        raise InputError(f"Expected text, but found {value!r:.60}. Make it a plain string.")
    return str(int(value) if isinstance(value, float) and value.is_integer() else value)


def as_phrases(value: Any, separator: str | None = None, commas: bool = True) -> list[str]:
    """A list is taken as it is. A string is split."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if not isinstance(value, list | tuple | set):
        value = _split(as_string(value).strip(), separator, commas)
    return [phrase for item in value if (phrase := as_string(item).strip())]


def join_phrases(phrases: Sequence[str]) -> str:
    """The plainest cell that `as_phrases` reads back as these phrases."""
    joined = "; ".join(phrases)
    for cell in (joined, f"{joined};"):
        if as_phrases(cell) == list(phrases):
            return cell
    return json.dumps(list(phrases), ensure_ascii=False)


def _split(cell: str, separator: str | None, commas: bool) -> list[Any]:
    if _PRINTED_LIST.fullmatch(cell):  # as pandas writes a list into a CSV file
        with suppress(ValueError, TypeError, SyntaxError, MemoryError, RecursionError):
            return list(ast.literal_eval(cell))
    if separator or "||" in cell:
        return cell.split(separator or "||")
    if _SEMICOLON.search(cell) or not commas:
        return _SEMICOLON.split(cell)
    return _COMMA.split(cell)
