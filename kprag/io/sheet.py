"""Predictions as a table: each record's own columns, then the suggestions.

Reading the table back gives the same ids, texts and labels. Where a record's own columns would
not, the table gains a column that does.
"""

import json
from collections.abc import Iterable, Mapping
from contextlib import suppress
from datetime import date
from typing import TYPE_CHECKING, Any, TypedDict

from kprag.errors import InputError, OutputError
from kprag.io import columns as names
from kprag.io.columns import ROLES, Options, find_columns, is_suggestion, plain
from kprag.io.records import first_filled, to_document
from kprag.io.values import as_string, join_phrases
from kprag.prediction import Prediction

if TYPE_CHECKING:
    from pandas import DataFrame

Cells = dict[str, Any]


class Entry(TypedDict):
    """One prediction's cells. `roles` has its id, title, body and labels, for columns it lacks."""

    own: Cells
    added: Cells
    roles: Cells
    suggestions: Cells


class Layout:
    """The columns of all the entries seen so far."""

    def __init__(self) -> None:
        self.own: Cells = {}
        self.added: set[str] = set()
        self.suggestions = {names.SUGGESTED, names.SCORES}

    def include(self, entry: Entry) -> None:
        self.own.update(dict.fromkeys(entry["own"]))
        self.added.update(entry["added"])
        self.suggestions.update(name for name, cell in entry["suggestions"].items() if cell)

    def header(self) -> tuple[str, ...]:
        added = self.added - self.own.keys()
        found = find_columns((*self.own, *sorted(added)), Options())
        added |= {role for role in ("id", "keyphrases") if not getattr(found, role)}
        added |= set() if found.has_text else {"body"}
        return (
            *self.own,
            *sorted(added, key=lambda name: (ROLES.index(name.split()[-1]), name)),
            *(name for name in names.SUGGESTION_COLUMNS if name in self.suggestions),
        )


def to_entry(prediction: Prediction) -> Entry:
    document = prediction.document
    fields = {str(k): v for k, v in document.fields.items() if not is_suggestion(str(k))}
    found = find_columns(tuple(fields), Options())
    texts = {*found.id, *found.title, *found.body}
    own = {name: _cell(value, is_text=name in texts) for name, value in fields.items()}
    read = to_document(own, found, None)
    labels = " ".join(as_string(own[column]) for column in found.keyphrases)
    reads_back = {
        "id": first_filled(own, found.id) == document.id,
        "title": read.title == document.title.strip(),
        "body": read.body == document.body.strip(),
        # A column that needs --separator stays the only one with labels, so edits to it count.
        "keyphrases": read.keyphrases == document.keyphrases
        or (bool(document.keyphrases) and all(p in labels for p in document.keyphrases)),
    }
    roles = {role: _cell(getattr(document, role)) for role in ROLES}
    added = {_new_name(role, own): roles[role] for role in ROLES if not reads_back[role]}
    suggestions = {name: _cell(value) for name, value in _suggestions(prediction).items()}
    suggestions[names.SCORES] = "; ".join(f"{phrase.score:.2f}" for phrase in prediction)
    return Entry(own=own, added=added, roles=roles, suggestions=suggestions)


def to_row(entry: Entry, header: tuple[str, ...]) -> Cells:
    row = {**entry["own"], **entry["added"], **entry["suggestions"]}
    for role, columns in zip(ROLES, find_columns(header, Options()), strict=True):
        # Labels are read from all of their columns, and the other roles from the first.
        if columns and not row.keys() & (columns if role == "keyphrases" else columns[:1]):
            row[columns[0]] = entry["roles"][role]
    return {name: row.get(name) for name in header}


def to_dataframe(predictions: Prediction | Iterable[Prediction]) -> "DataFrame":
    """One row for each document, with the columns of a sheet. Suggestions and scores are lists."""
    try:
        from pandas import DataFrame
    except ImportError as error:
        raise OutputError("A DataFrame needs pandas. Run `pip install pandas`.") from error

    pairs = [(prediction, to_entry(prediction)) for prediction in each(predictions)]
    layout = Layout()
    for _, entry in pairs:
        layout.include(entry)
    header = layout.header()
    rows = [{**to_row(e, header), **p.document.fields, **_suggestions(p)} for p, e in pairs]
    return DataFrame(rows, columns=list(header))


def each(predictions: Prediction | Iterable[Prediction]) -> Iterable[Prediction]:
    """A Prediction iterates over its phrases, so a lone one is wrapped."""
    return [predictions] if isinstance(predictions, Prediction) else predictions


def _suggestions(prediction: Prediction) -> Cells:
    return {
        names.SUGGESTED: [phrase.text for phrase in prediction],
        names.NEW_TERMS: [phrase.text for phrase in prediction if phrase.new],
        names.SCORES: [phrase.score for phrase in prediction],
        names.REASONS: "\n".join(f"{p.text}: {p.reason}" for p in prediction if p.reason),
        names.NOTES: "\n".join(filter(None, [prediction.error, *prediction.notes])),
    }


def _new_name(role: str, own: Cells) -> str:
    """The role's own name, unless a column has it or would be read in its place."""
    outranks = getattr(find_columns((*own, role), Options()), role)[:1] == (role,)
    return role if outranks and role not in map(plain, own) else f"kprag {role}"


def _cell(value: Any, is_text: bool = False) -> Any:
    """A string, or a number that a spreadsheet holds exactly."""
    if hasattr(value, "tolist"):
        value = value.tolist()
    if is_text:
        with suppress(InputError):
            return as_string(value)
    if isinstance(value, int | float) and abs(value) < 1e15:
        return value
    if isinstance(value, date):
        return str(value).removesuffix(" 00:00:00")
    if isinstance(value, list | tuple) and all(isinstance(item, str) for item in value):
        return join_phrases([item.strip() for item in value if item.strip()])
    if isinstance(value, list | tuple | Mapping):
        return json.dumps(value, ensure_ascii=False, default=str, skipkeys=True)
    return repr(value) if isinstance(value, bytes) else as_string(value)
