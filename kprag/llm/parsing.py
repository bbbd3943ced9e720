"""The phrases in a reply, whatever form the model gave them."""

import json
import re
from typing import Any

MAX_WORDS = 12  # a longer item is a sentence
MAX_CHARACTERS = 150

_THINKING = re.compile(r"\A.*</think(?:ing)?>|<think(?:ing)?>.*", re.S)
_REFUSAL = re.compile(
    r"\W*(?:sorry[,.!]|unfortunately,|as an ai\b|my apologies|there (?:is|are) no\b"
    r"|no key ?(?:words|phrases)\b|(?:none|n/a)\W*$|i(?:['’]m| am) (?:\w+ )?(?:sorry|afraid|unable|"
    r"not able)|i (?:apologi[sz]e|can['’]?t|cannot|can not|won['’]t|will not|do not|don['’]t)\b)",
    re.I,
)
_CHATTER = re.compile(
    r"(?:sure|certainly|of course|okay)[,.!]|(?:here (?:are|is)|here['’]s|let me|i hope|"
    r"hope this|feel free|would you|if you|these (?:are|key\w+)|note:)\s",
    re.I,
)
_JSON_START = re.compile(r'\{\s*"[^"\n]*"\s*:|\[\s*(?:["\'{]|\]\s*(?:```)?$)')
_STRING = re.compile(r""""((?:[^"\\\n]|\\.)*)"(\s*:)?|(?<!\w)'((?:[^'"\\\n]|\\.)*)'(\s*:)?|\]""")
_BULLET = re.compile(r"\s*(?:[-*+–]\s+|•\s*|\(?\d{1,3}[.)]\s+|\d{1,3}[.)](?=[^\W\d]{2}))")
_LABEL = re.compile(r"^[^;:]*\b(?:key[ -]?(?:words?|phrases?|terms)|tags)\b[^;:]*:[*_\s]*", re.I)
_BARE_LABEL = re.compile(r"^\W*key[ -]?(?:word|phrase)s?[ \d*]*:[*\s]*", re.I)
_GLOSS = re.compile(r"(?<=\w)\*\*\s*[:–—(-].*|:\*\*.*|: .*| [–—] .*")
_COMMA = re.compile(r"(?:(?<!\d),|,(?!\d))(?<!\b[A-Z],)(?![^()]*\))|(?<=\b[A-Z]),\s(?![^()]*\))")


def answer(reply: str) -> str:
    """The reply without the model's reasoning."""
    return _THINKING.sub("", reply).strip()


def is_refusal(reply: str) -> bool:
    return bool(_REFUSAL.match(_BARE_LABEL.sub("", answer(reply)))) and not parse(reply)


def parse(reply: str, truncated: bool = False) -> list[str]:
    """The phrases in order, repeats included, without one that truncation may have cut short."""
    return list(filter(_is_phrase, list_items(reply, truncated)))


def list_items(reply: str, truncated: bool = False) -> list[str]:
    """The items of the reply's list, whether or not they are phrases."""
    text = answer(reply)
    if start := _JSON_START.search(text):
        items = _json_items(text[start.start() :])
    else:
        items = _text_items(text)
        if truncated and not reply.rstrip(" ").endswith(("\n", ";")):
            items = items[:-1]
    return list(filter(None, map(_clean, items)))


def _json_items(text: str) -> list[str]:
    try:
        return _strings(json.JSONDecoder().raw_decode(text)[0])
    except (ValueError, RecursionError):
        pass
    items = []  # cut short, or not quite JSON: take the whole strings of the first list
    for match in _STRING.finditer(text):
        if match[0] == "]":
            break
        if not (match[2] or match[4]):
            items.append(_unescape(match[1] or match[3] or ""))
    return items


def _strings(value: Any) -> list[str]:
    if isinstance(value, dict):
        named = [v for k, v in value.items() if re.search("key|phrase|term|tags", k, re.I)]
        lists = [v for v in value.values() if isinstance(v, list | dict)]
        value = named or lists or [v for v in value.values() if isinstance(v, str)][:1]
    if isinstance(value, list):
        return [string for item in value for string in _strings(item)]
    return value.split(";") if isinstance(value, str) else []


def _unescape(string: str) -> str:
    try:
        return str(json.loads(f'"{string}"'))
    except ValueError:
        return string


def _text_items(text: str) -> list[str]:
    lines = [line.strip() for line in text.splitlines() if not line.startswith(("```", "# ", "##"))]
    if bulleted := [line[match.end() :] for line in lines if (match := _BULLET.match(line))]:
        items = [_GLOSS.sub("", _BARE_LABEL.sub("", line)) for line in bulleted if line[-1:] != ":"]
        return [item for line in items for item in line.split(";")]
    labelled = [rest for line in lines if (rest := _LABEL.sub("", line)) and rest != line]
    if _REFUSAL.match(labelled[0] if labelled else text):
        return []
    lines = labelled or [line for line in lines if line and not _is_chatter(line)]
    if separated := [line for line in lines if ";" in line]:
        return [item for line in separated for item in line.split(";")]
    return [item.strip().removeprefix("and ") for line in lines for item in _COMMA.split(line)]


def _is_chatter(line: str) -> bool:
    return line.rstrip("*").endswith((":", "!", "?")) or bool(_CHATTER.match(line))


def _clean(item: str) -> str:
    printable = "".join(c if c.isprintable() else " " for c in item)
    phrase = " ".join(printable.replace("**", "").split()).rstrip(",")
    for _ in range(2):  # a full stop may be inside the quotes or outside
        if not re.search(r"\b\w\.\w\.$", phrase):
            phrase = phrase.rstrip(". ")
        if phrase[:1] + phrase[-1:] in ('""', "''", "“”", "‘’", "``", "**"):
            phrase = phrase[1:-1].strip()
    return phrase


def _is_phrase(phrase: str) -> bool:
    short = len(phrase) <= MAX_CHARACTERS and phrase.count(" ") < MAX_WORDS
    return short and any(map(str.isalnum, phrase)) and not _REFUSAL.match(phrase)
