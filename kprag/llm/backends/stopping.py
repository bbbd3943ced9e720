"""Telling that a reply in progress has nothing more to give."""

import re

from kprag.llm.parsing import MAX_CHARACTERS, list_items, parse

MAX_REPEATS = 2

_END_OF_LIST = re.compile(r'"\s*\]|;[^\n]*\w[^\n]*\n|\w\W*\n\n(?=[^\W\d])')
_WHOLE_ITEMS = re.compile(r'.*(?:",|;|\n)', re.S)
_STUTTER = re.compile(r"(.{3,40}?)\1{3}$")


def finished_list(text: str) -> str | None:
    """The reply to keep, once its list has ended or the model has begun to loop or to ramble."""
    if (end := _END_OF_LIST.search(text)) and parse(text[: end.end()]):
        return text[: end.end()]
    items = _WHOLE_ITEMS.match(text) or re.match(r".*, ", text)
    whole = items[0] if items else ""
    phrases = [phrase.lower() for phrase in list_items(whole)]
    rest = text[len(whole) :]
    if len(phrases) - len(set(phrases)) >= MAX_REPEATS:
        return whole
    if len(rest) > MAX_CHARACTERS or _STUTTER.search(rest):
        return whole or "[]"
    return None
