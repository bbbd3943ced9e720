"""Counting tokens without the model's tokenizer, and cutting text to a number of them."""

from collections.abc import Callable

import regex

from kprag.llm.chat import Messages

Count = Callable[[str], int]

_TOKEN = regex.compile(r"[A-Za-z]{1,7}|[\p{Latin}\p{Cyrillic}\p{Greek}]{1,2}|\S|\s{2,8}|[^\S ]")
_BOUNDARIES = (regex.compile(r"(?r)[.!?。]\s|\n"), regex.compile(r"(?r)\s"))


def estimate_tokens(text: str) -> int:
    return len(_TOKEN.findall(text))


def count_messages(messages: Messages, count: Count) -> int:
    """With the tokens that frame each message and open the reply, as OpenAI counts them."""
    return sum(count(message.content) + 4 for message in messages) + 3


def head(text: str, tokens: int, count: Count) -> str:
    """The start of a text that fits in so many tokens, ending with a sentence or a word."""
    end = min(len(text), 12 * tokens)
    while end > 1 and (size := count(text[:end])) > tokens:
        end = max(1, end * tokens // size)
    if end < len(text):
        for boundary in _BOUNDARIES:
            match = boundary.search(text, end * 4 // 5, end)
            if match and count(text[: match.end()]) <= tokens:
                return text[: match.end()]
    return text[:end]
