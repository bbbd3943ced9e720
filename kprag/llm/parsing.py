"""The phrases in a reply, whatever form the model gave them."""

import json
import re
from typing import Any

from kprag.llm.chatter import REFUSAL, answer, declines, is_chatter

MAX_WORDS = 12  # a longer item is a sentence
MAX_CHARACTERS = 150

_JSON_START = re.compile(r'\{\s*"[^"\n]*"\s*:|\[\s*(?:["\'{]|\]\s*(?:```)?$)')
_STRING = re.compile(r""""((?:[^"\\\n]|\\.)*)"(\s*:)?|(?<!\w)'((?:[^'"\\\n]|\\.)*)'(\s*:)?|\]""")
_BULLET = re.compile(r"\s*(?:[-*+–]\s+|•\s*|\(?\d{1,3}[.)]\s+|\d{1,3}[.)](?=[^\W\d]{2}))")
_NEXT_NUMBER = re.compile(r",? \d{1,2}[.)] ")
_KEYWORDS = (
    r"\b(?:key[ -]?(?:words?|phrases?|terms)|tags|mots.cl(?:é|ef)s|(?:schlüssel|schlag)wörter"
    r"|palabras clave|parole chiave|palavras.chave|trefwoorden|nyckelord|nø(?:gle|kkel)ord"
    r"|avainsanat|ключевые слова)\b"
)
_LABEL = re.compile(rf"^[^;:]*{_KEYWORDS}[^;:]*:[*_\s]*", re.I)
_LEAD_IN = re.compile(rf"^(?:the )?(?:\w+ )?(?:{_KEYWORDS}|topics) are (?=.*[;,].*[;,])", re.I)
_BARE_LABEL = re.compile(r"^\W*key[ -]?(?:word|phrase)s?[ \d*]*:[*\s]*", re.I)
_GLOSS = re.compile(r"(?<=\w)\*\*\s*[:–—(-].*|:\*\*.*|: .*| [–—] .*| - (?:the|an?) .*")
_BRACKETED = re.compile(r"^\[([^][]*[;,][^][]*)\]$")
_TABLE_HEAD = re.compile(r"^\|.*\n\|[-:| ]+$", re.M)
_TABLE_ROW = re.compile(r"^\|(?: *\d+\.? *\|)?([^|\n]*)\|.*", re.M)
_WIDE_MARKS = str.maketrans({"、": ", ", "，": ", ", "；": ";", "：": ": "})
_WIDE_NUMBER = re.compile(r"^\d{1,3}、", re.M)
_COMMA = re.compile(r"(?:(?<!\d),|,(?!\d))(?<!\b[A-Z],)(?![^()]*\))|(?<=\b[A-Z]),\s(?![^()]*\))")


def is_refusal(reply: str) -> bool:
    return bool(REFUSAL.match(_BARE_LABEL.sub("", answer(reply)))) and not parse(reply)


def parse(reply: str, truncated: bool = False) -> list[str]:
    """The phrases in order, repeats included, without one that truncation may have cut short."""
    return list(filter(_is_phrase, list_items(reply, truncated)))


def list_items(reply: str, truncated: bool = False) -> list[str]:
    """The items of the reply's list, whether or not they are phrases."""
    text = answer(reply)
    if '"' not in text and re.search(r"[{\[]\s*“", text):
        text = re.sub("[“”]", '"', text)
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
        if isinstance(line := value.get("keyphrases", value.get("keywords")), str):
            return _split(line)
        if value.get("error") and not named:
            return []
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
    text = _TABLE_ROW.sub(r"- \1", _TABLE_HEAD.sub("", text))
    text = _WIDE_NUMBER.sub("- ", text).translate(_WIDE_MARKS)
    lines = [line.strip() for line in text.splitlines() if not line.startswith(("```", "# ", "##"))]
    if bulleted := [line[match.end() :] for line in lines if (match := _BULLET.match(line))]:
        return [] if declines(text) else _bulleted_items(bulleted)
    labelled = [rest for line in lines if (rest := _LABEL.sub("", line)) and rest != line]
    if REFUSAL.match(labelled[0] if labelled else text):
        return []
    lines = [_LEAD_IN.sub("", line) for line in lines]
    lines = labelled or [line for line in lines if line and not is_chatter(line)]
    lines = [_BRACKETED.sub(r"\1", line) for line in lines]
    separated = [line for line in lines if ";" in line]
    return [item for line in separated or lines for item in _split(line)]


def _bulleted_items(lines: list[str]) -> list[str]:
    items = [_GLOSS.sub("", _BARE_LABEL.sub("", line)) for line in lines if line[-1:] != ":"]
    if len(items) == 1:  # the whole list may be on one line
        items = [_NEXT_NUMBER.sub(";", items[0])]
        if items[0].count(", ") > 1:
            return _split(items[0])
    return [item for line in items for item in line.split(";")]


def _split(line: str) -> list[str]:
    if ";" in line:
        return line.split(";")
    return [item.strip().removeprefix("and ") for item in _COMMA.split(line)]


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
    return short and any(map(str.isalnum, phrase)) and not REFUSAL.match(phrase)
