"""JSON Lines, streamed, and whole JSON files."""

import io
import json
import re
from collections.abc import Iterator
from itertools import count
from typing import Any

from kprag.errors import InputError
from kprag.io import limits
from kprag.io.columns import Options, find_columns
from kprag.io.records import Record
from kprag.io.streams import Input

_START = re.compile(r'\s*(\[\s*)?\{\s*("|\}|$)')
_SPACE = re.compile(r"[\s\ufeff]*")
_DECODER = json.JSONDecoder(strict=False)  # allows a raw tab in a string


def starts_like_json(head: bytes) -> bool:
    return bool(_START.match(head.decode(json.detect_encoding(head), "ignore")))


def records(source: Input, options: Options) -> Iterator[Record]:
    for line, value in _values(source):
        items = _wrapped_list(value, options)
        if items is None:
            yield _record(source, f"line {line}", value)
            continue
        for number, item in enumerate(items, 1):
            fields = {"text": item} if isinstance(item, str) else item
            yield _record(source, f"item {number} from line {line}", fields)


def _values(source: Input) -> Iterator[tuple[int, Any]]:
    """Each top-level value, with the line that it starts on."""
    text = io.TextIOWrapper(source.stream, json.detect_encoding(source.stream.peek()))
    is_first = True
    for number in count(1):
        try:
            if not (line := text.readline(limits.MAX_LINE + 1)):
                return
            if line.isspace():
                continue
            if is_first and _opens_whole_file(line):
                line += text.read(limits.MAX_FILE)
                limits.check_size(source.name, len(line), limits.MAX_FILE)
            else:
                limits.check_size(f"{source.name}, line {number}", len(line), limits.MAX_LINE)
        except UnicodeDecodeError as error:
            number += error.object.count(b"\n", 0, error.start)
            raise InputError(
                f"{source.name}, line {number}: JSON must be UTF-8. Save the file as UTF-8."
            ) from error
        yield from _decode(line.rstrip(), source.name, number, may_be_list=is_first)
        is_first = False


def _opens_whole_file(line: str) -> bool:
    return line.lstrip().startswith("[") or line.rstrip().endswith(("{", "[", ","))


def _decode(text: str, name: str, first_line: int, may_be_list: bool) -> Iterator[tuple[int, Any]]:
    start = end = 0
    line = first_line
    while end < len(text):
        previous, start = start, _SPACE.match(text, end).end()  # type: ignore[union-attr]
        line += text.count("\n", previous, start)
        try:
            value, end = _DECODER.raw_decode(text, start)
            if text.count("[", start, end) + text.count("{", start, end) > limits.MAX_NESTING:
                _check_depth(value)
        except json.JSONDecodeError as error:
            raise InputError(
                f"{name}, line {first_line + error.lineno - 1}: Invalid JSON at column "
                f"{error.colno} ({error.msg.removesuffix(' at')}). Mend or remove the line."
            ) from error
        except RecursionError:
            raise InputError(
                f"{name}, line {line}: JSON is nested beyond the limit of {limits.MAX_NESTING} "
                "levels. Flatten it."
            ) from None
        except ValueError as error:
            raise InputError(f"{name}, line {line}: A number is too long. Quote it.") from error
        if isinstance(value, list) and not may_be_list:
            raise _not_an_object(name, f"line {line}", value)
        yield line, value


def _check_depth(value: Any) -> None:
    level = [value]
    for _ in range(limits.MAX_NESTING):
        children = (item.values() if isinstance(item, dict) else item for item in level)
        if not (level := [v for values in children for v in values if isinstance(v, dict | list)]):
            return
    raise RecursionError


def _wrapped_list(value: Any, options: Options) -> list[Any] | None:
    """The records of `[…]`, or of a wrapper such as `{"count": 2, "data": […]}`."""
    if not isinstance(value, dict):
        return value if isinstance(value, list) else None
    columns = find_columns(tuple(value), options)
    if columns.body or columns.keyphrases:
        return None
    lists = [
        items
        for items in value.values()
        if isinstance(items, list) and items and isinstance(items[0], dict)
        if find_columns(tuple(items[0]), options).has_text
    ]
    return lists[0] if len(lists) == 1 and not (columns.title and columns.id) else None


def _record(source: Input, place: str, value: Any) -> Record:
    if not isinstance(value, dict):
        raise _not_an_object(source.name, place, value)
    return Record(place, value)


def _not_an_object(name: str, place: str, value: Any) -> InputError:
    return InputError(
        f"{name}, {place}: Found {value!r:.40} where a record should be. "
        'Write each as an object, such as {"title": "…", "abstract": "…"}.'
    )
