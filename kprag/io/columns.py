"""Which columns hold a record's id, title, body and keyphrases."""

import re
import unicodedata
from collections.abc import Iterable
from functools import lru_cache
from typing import NamedTuple

from kprag.errors import InputError

ROLES = ("id", "title", "body", "keyphrases")

# The columns that kprag adds to a sheet. None of them is ever read as labels.
SUGGESTED = "suggested keyphrases"
NEW_TERMS = "suggested new terms"
SCORES = "suggestion scores"
REASONS = "suggestion reasons"
NOTES = "suggestion notes"
SUGGESTION_COLUMNS = (SUGGESTED, NEW_TERMS, SCORES, REASONS, NOTES)

# Plain names, best first. The first group that a header has wins; `+` joins a group's names.
_NAMES = {
    "id": """kpragid+id+eid+ut+utuniquewosid+pmid+key+citationkey+identifier+docid+documentid
        +recordid+paperid+articleid+uuid+doi""",
    "title": """kpragtitle title+ti+dctitle+articletitle+documenttitle+papertitle
        dctermstitle titles titre titel titulo titolo headline""",
    "body": """kpragbody abstract+abstractnote+ab+dcdescriptionabstract+text+body
        +document+fulltext dctermsabstract abstracts abstracttext summary resume resumen resumo
        zusammenfassung content contents description dcdescription texte""",
    "keyphrases": """kpragkeyphrases keyphrases keyphrase authorkeywords authorskeywords keywords
        keyword extractivekeyphrases+abstractivekeyphrases manualtags de ot mh dcsubject
        dctermssubject keyterms motscles schlagworter schlagworte palabrasclave palavraschave
        parolechiave tags subjects subject subjectterms subjectheadings""",
}
_GROUPS = {
    role: [group.split("+") for group in re.sub(r"\s+\+", "+", names).split()]
    for role, names in _NAMES.items()
}
# In these exporters' columns a comma is part of a term: "Diabetes Mellitus, Type 2".
_NOT_COMMA_SEPARATED = {"authorkeywords", "indexkeywords", "manualtags", "automatictags"}
_NOT_COMMA_SEPARATED |= {"de", "id", "ot", "mh", "dcsubject", "dctermssubject"}


class Options(NamedTuple):
    """The columns and the separator that the user named."""

    id: str | None = None
    title: str | None = None
    body: str | None = None
    keyphrases: str | None = None
    separator: str | None = None


class Columns(NamedTuple):
    """The columns for each role. A record uses the first filled one, but all keyphrase columns."""

    id: tuple[str, ...]
    title: tuple[str, ...]
    body: tuple[str, ...]
    keyphrases: tuple[str, ...]

    @property
    def has_text(self) -> bool:
        return bool(self.title or self.body)


@lru_cache(maxsize=256)
def find_columns(header: tuple[str, ...], options: Options) -> Columns:
    named = {role: _named(header, getattr(options, role)) for role in ROLES}
    taken = {column for columns in named.values() for column in columns}
    taken.add(web_of_science_keywords(header))
    free = [column for column in header if column not in taken]
    return Columns(*(named[r] if getattr(options, r) else _usual(free, r) for r in ROLES))


def check_options(options: Options) -> Options:
    if options.keyphrases and is_suggestion(options.keyphrases):
        raise InputError(
            f"{options.keyphrases!r} holds suggestions, which are never read as labels. "
            "Copy those that you accept into the keyphrase column."
        )
    return options


def check_columns(header: tuple[str, ...], options: Options) -> None:
    """Refuse a header that lacks a named column or has no text."""
    columns = find_columns(header, options)
    for role in ROLES:
        if (name := getattr(options, role)) and not getattr(columns, role):
            raise InputError(
                f"There is no column {name!r}, only {listed(header)}. "
                f"Give one of these to --{role}-column."
            )
    if not columns.has_text:
        raise InputError(
            f"No title or text column is among {listed(header)}. "
            "Name one with --body-column or --title-column."
        )


def is_suggestion(column: str) -> bool:
    return plain(column) in map(plain, SUGGESTION_COLUMNS)


def web_of_science_keywords(header: Iterable[str]) -> str:
    """In a Web of Science header, the spelling of `ID`, which is machine keywords. Else ""."""
    for case in (str.upper, str.lower, str.title):
        if len({case(tag) for tag in ("PT", "TI", "AB", "DE", "UT")}.intersection(header)) >= 3:
            return case("ID")
    return ""


def commas_separate(column: str) -> bool:
    return plain(column) not in _NOT_COMMA_SEPARATED


def listed(header: tuple[str, ...]) -> str:
    names = ", ".join(repr(column[:40]) for column in header[:60])
    return f"[{names}{', …' if len(header) > 60 else ''}]"


@lru_cache(maxsize=4096)
def plain(column: str) -> str:
    """Only the letters and digits, without case, accents or a suffix such as `[en_US]`."""
    name = re.sub(r"(?<=.)\[[\w*-]*\]\s*$", "", column[:200])
    return "".join(filter(str.isalnum, unicodedata.normalize("NFKD", name.casefold())))


def _named(header: tuple[str, ...], name: str | None) -> tuple[str, ...]:
    if not name:
        return ()
    return (name,) if name in header else tuple(c for c in header if plain(c) == plain(name))


def _usual(header: list[str], role: str) -> tuple[str, ...]:
    numbering = "0123456789" if role == "keyphrases" else ""  # "Keyword 1", "Keyword 2"
    by_name: dict[str, list[str]] = {}
    for column in header:
        by_name.setdefault(plain(column).rstrip(numbering), []).append(column)
    groups = (tuple(c for name in group for c in by_name.get(name, ())) for group in _GROUPS[role])
    return next(filter(None, groups), ())
