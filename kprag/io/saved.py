"""Saved predictions, from kprag or any other system, as rows of one shape."""

from collections.abc import Iterator, Mapping
from contextlib import closing
from pathlib import Path
from typing import Any

from kprag.errors import InputError
from kprag.io.columns import SUGGESTED, Options, find_columns, listed, plain
from kprag.io.formats import parse
from kprag.io.formats.texts import Text
from kprag.io.paths import PathLike, as_paths, check_exists
from kprag.io.records import Warnings, first_filled
from kprag.io.streams import name_of, open_input
from kprag.io.values import as_phrases
from kprag.prediction import Prediction

_REMEDY = 'Give rows such as {"id": "a1", "keyphrases": ["…"]}, as `kprag predict` writes.'


def read_predictions(path: PathLike) -> Iterator[dict[str, Any]]:
    """Lazily read JSON Lines, or a sheet that kprag wrote, as `as_prediction_row` rows."""
    (file,) = as_paths([path])
    check_exists(file)
    return _read(file)


def as_prediction_row(prediction: Prediction | Mapping[str, Any]) -> dict[str, Any]:
    """`{"id": str, "keyphrases": list[str], "ranked": list[str] | None}`."""
    if isinstance(prediction, Prediction):
        chosen = [phrase.text for phrase in prediction]
        return {"id": prediction.id, "keyphrases": chosen, "ranked": [*prediction.ranked] or None}
    if not isinstance(prediction, Mapping):
        raise InputError(f"A {type(prediction).__name__} is not a prediction. {_REMEDY}")
    header = tuple(prediction)
    columns = find_columns(header, Options())
    phrase_columns = [c for c in header if plain(c) == plain(SUGGESTED)] or columns.keyphrases
    if not phrase_columns:
        raise InputError(f"No keyphrases are among {listed(header)}. {_REMEDY}")
    if not (id := first_filled(prediction, columns.id)):
        raise InputError(f"A prediction has no id. {_REMEDY}")
    return {
        "id": id,
        "keyphrases": [text for column in phrase_columns for text in _texts(prediction[column])],
        "ranked": _texts(prediction.get("ranked")) or None,
    }


def _read(path: Path | None) -> Iterator[dict[str, Any]]:
    with open_input(path) as source, closing(Warnings(name_of(path))) as warnings:
        records = parse(source, Options(), warnings)
        if isinstance(records, Text):
            raise InputError(f"{source.name} holds plain text, not predictions. {_REMEDY}")
        for place, fields in records:
            try:
                row = as_prediction_row(fields)
            except InputError as error:
                raise InputError(f"{source.name}, {place}: {error}") from error
            yield row


def _texts(phrases: Any) -> list[str]:
    if not isinstance(phrases, list | tuple):
        return as_phrases(phrases)
    texts: list[Any] = [
        item.get("text") if isinstance(item, Mapping) else getattr(item, "text", item)
        for item in phrases
    ]
    if not all(isinstance(text, str) for text in texts):
        raise InputError(f'A keyphrase is neither a string nor {{"text": …}}. {_REMEDY}')
    return texts
