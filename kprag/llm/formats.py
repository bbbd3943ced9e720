"""The forms in which a prompt can ask for a list of phrases."""

import json
from collections.abc import Callable, Sequence
from typing import NamedTuple


class Format(NamedTuple):
    """An in-process model is handed the `opening` as the start of its reply."""

    write: Callable[[Sequence[str]], str]
    opening: str


FORMATS = {
    "json": Format(
        lambda phrases: json.dumps({"keyphrases": phrases}, ensure_ascii=False), '{"keyphrases": ["'
    ),
    "semicolons": Format(lambda phrases: "Keyphrases: " + "; ".join(phrases), "Keyphrases:"),
    "lines": Format(lambda phrases: "\n".join(f"- {phrase}" for phrase in phrases), "-"),
}

JSON_SCHEMA = {
    "name": "keyphrases",
    "strict": True,
    "schema": {
        "type": "object",
        "properties": {"keyphrases": {"type": "array", "items": {"type": "string"}}},
        "required": ["keyphrases"],
        "additionalProperties": False,
    },
}
