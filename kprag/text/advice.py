"""Tells the reader when a text is not in the language that it is being read as."""

import numpy as np

from kprag.text import words
from kprag.text.language import NAMES, stop_words
from kprag.text.text import Text

_FEW_STOP_WORDS, _MANY_STOP_WORDS = 0.15, 0.25  # as shares of a text's words


def language_notes(text: Text) -> list[str]:
    unusable = np.flatnonzero(text.flag("unusable")).tolist()
    unspaced = [text.words[i].lower for i in unusable if words.UNSPACED.match(text.words[i].lower)]
    if sum(map(len, unspaced)) > len(text) - len(unspaced):
        return [
            "The text has no spaces between words, as in Chinese or Japanese, and kprag has no "
            "segmenter, so those parts give no phrases. Translate it, or ask an LLM."
        ]
    if len(text) < 8 or text.flag("stop").mean() >= _FEW_STOP_WORDS:
        return []
    sample = [
        word.lower for word in text.words[:300] if len(word.lower) > 1 and word.lower.isalpha()
    ]
    hits = {code: sum(map(stop_words(code).__contains__, sample)) for code in NAMES if code != "en"}
    code = max(hits, key=hits.__getitem__)
    if code == text.language.code or hits[code] < max(3, _MANY_STOP_WORDS * len(sample)):
        return []
    return [
        f"The text is not {NAMES[text.language.code].title()}; it looks like "
        f"{NAMES[code].title()}. Set the language (--language {code})."
    ]
