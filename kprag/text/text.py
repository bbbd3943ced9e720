"""A text as arrays over its words, and the phrases that occur in it."""

import zlib
from collections import Counter
from collections.abc import Sequence
from functools import cached_property, lru_cache
from typing import Self

import numpy as np

from kprag.arrays import lookup
from kprag.document import Document
from kprag.text import words
from kprag.text.language import FLAGS, Language, word_hash
from kprag.text.words import Gap

MAX_WORDS = 6  # in a phrase taken from the text; each part of a hyphenated word counts
_MULTIPLIER = 0x9E3779B97F4A7C15


@lru_cache(maxsize=200_000)
def phrase_hash(key: str) -> int:
    """A phrase's identity as 64 bits, equal to its entry in `Text.ngrams`."""
    value = 0
    for word in key.split(" "):
        value = (value * _MULTIPLIER + word_hash(word)) % 2**64
    return value


class Text:
    """Word `i` is `raw[starts[i]:ends[i]]`. `gaps[i]` precedes it, and `gaps[i + 1]` follows it."""

    def __init__(self, raw: str, language: Language, title_length: int = 0) -> None:
        self.raw = raw
        self.language = language
        parts = words.split(raw)
        if "\n" in raw[title_length + 1 :]:
            parts = _restore_compounds(parts)
        offsets = np.cumsum([len(part) for part in parts])
        self.starts, self.ends = offsets[:-1:2], offsets[1::2]
        self.words = list(map(language.word, parts[1::2]))
        self.hashes = np.array([word.hash for word in self.words], np.uint64)
        self.flags = np.array([word.flags for word in self.words], bool).reshape(-1, len(FLAGS))
        self.gaps = np.array(list(map(words.classify_gap, parts[::2])), np.int8)
        breaks = _deliberate_line_ends(raw)
        self.gaps[np.searchsorted(self.starts, [0, title_length, *breaks, len(raw)])] = Gap.SENTENCE
        if not title_length and breaks and breaks[0] < 200 and raw.find("\n") == breaks[0]:
            title_length = breaks[0]
        self.title_words = int(np.searchsorted(self.starts, title_length))

    @classmethod
    def of(cls, document: Document, language: Language) -> Self:
        return cls(document.text, language, len(document.title))

    def __len__(self) -> int:
        return len(self.words)

    def flag(self, name: str) -> np.ndarray:
        return self.flags[:, FLAGS.index(name)]

    @property
    def fingerprint(self) -> int:
        """32 bits that are equal for texts with the same words."""
        return zlib.crc32(" ".join([word.lower for word in self.words]).encode())

    @cached_property
    def ngrams(self) -> np.ndarray:
        """`[n - 1, i]` is the hash of the n words from word i, or 0 where they cross a boundary."""
        table = np.zeros((MAX_WORDS, len(self)), np.uint64)
        table[0] = self.hashes
        joined = self.gaps[:-1] < Gap.COMMA
        for n in range(1, min(MAX_WORDS, len(self))):
            shorter = table[n - 1, :-n]
            longer = shorter * np.uint64(_MULTIPLIER) + self.hashes[n:]
            table[n, :-n] = longer * (joined[n:] & (shorter > 0))
        return table

    @cached_property
    def headings(self) -> np.ndarray:
        """Words of sentences in Title Case or capitals, whose case says nothing about them."""
        sentence = np.cumsum(self.gaps[:-1] == Gap.SENTENCE)
        content = ~self.flag("stop") & ~self.flag("number") & (self.gaps[:-1] != Gap.HYPHEN)
        lower = np.bincount(sentence, content & ~self.flag("capital"))
        return (lower <= 0.2 * np.bincount(sentence, content))[sentence]

    @cached_property
    def stop(self) -> np.ndarray:
        """Stop words, but for acronyms (`WHO`) and parts of compounds (`in-memory`)."""
        glued = self.gaps == Gap.HYPHEN
        glued |= (self.gaps == Gap.SLASH) & np.append(self.flag("letter"), False)
        shouted = np.convolve(self.flag("upper"), [1, 0, 1])[1:-1] > 0
        acronym = self.flag("upper") & ~shouted & (len(self) > 1)
        return self.flag("stop") & ~acronym & ~glued[:-1] & ~glued[1:]

    @cached_property
    def has_content(self) -> bool:
        """Whether any word could be a keyphrase."""
        return (
            bool(len(self)) and not (self.stop | self.flag("unusable") | self.flag("number")).all()
        )

    def key(self, first: int, length: int) -> str:
        return " ".join([word.key for word in self.words[first : first + length]])

    def find(self, key: str) -> list[int]:
        """The first word of each occurrence of a phrase."""
        keys = key.split(" ")
        size = min(len(keys), MAX_WORDS)
        places = np.flatnonzero(self.ngrams[size - 1] == phrase_hash(" ".join(keys[:size])))
        return [i for i in places.tolist() if size == len(keys) or self.key(i, len(keys)) == key]

    def occurrences(self, keys: Sequence[str]) -> tuple[np.ndarray, np.ndarray]:
        """How often each phrase occurs, and its first word if it does."""
        hashes, places, counts = self.distinct_ngrams
        rows, found = lookup(hashes, np.array(list(map(phrase_hash, keys)), np.uint64))
        count, first = counts[rows] * found, places[rows] // MAX_WORDS
        for i, key in enumerate(keys):
            if key.count(" ") >= MAX_WORDS and (long := self.find(key)):
                count[i], first[i] = len(long), long[0]
        return count, first

    @cached_property
    def distinct_ngrams(self) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        return np.unique(
            np.append(self.ngrams.T, np.uint64(0)), return_index=True, return_counts=True
        )

    def spans(self, key: str) -> list[tuple[int, int]]:
        """The character offsets of each occurrence of a phrase."""
        last = key.count(" ")
        return [(int(self.starts[i]), int(self.ends[i + last])) for i in self.find(key)]

    def spelling(self, key: str) -> str:
        """How the text usually writes a phrase; empty if it does not occur."""
        size = key.count(" ") + 1
        if not (places := self.find(key)[:100]):
            return ""
        if inner := [i for i in places if not self.case_is_forced[i]]:
            forms = (self._written(i, i + size) for i in inner)
        else:
            forms = (self._recased(i, size) for i in places)
        return Counter(forms).most_common(1)[0][0]

    def _written(self, first: int, end: int) -> str:
        return words.tidy(self.raw[self.starts[first] : self.ends[end - 1]])

    @cached_property
    def case_is_forced(self) -> np.ndarray:
        return self.headings | (self.gaps[:-1] == Gap.SENTENCE)

    def _recased(self, first: int, size: int) -> str:
        """A phrase of a heading or a sentence's start, with each word's case from elsewhere."""
        parts = words.split(self._written(first, first + size))
        name = size > 1 and self.flag("capital")[first + 1] and not self.headings[first]
        for i, written in enumerate(parts[1::2][:size], first):
            if name or not self.case_is_forced[i]:
                continue
            usual = self._usual_case.get(self.words[i].lower)
            shouted = self.flag("upper")[max(0, i - 1) : i + 2].sum() > 1 and self.headings[i]
            plain = written.isalpha() and len(written) > 1 and (written.istitle() or shouted)
            lower = plain and self.language.code != "de"  # German capitalises its nouns
            parts[2 * (i - first) + 1] = usual or (written.lower() if lower else written)
        return "".join(parts)

    @cached_property
    def _usual_case(self) -> dict[str, str]:
        free = np.flatnonzero(~self.case_is_forced)
        forms = Counter(
            (self.words[i].lower, self.raw[start:end])
            for i, start, end in zip(
                free.tolist(), self.starts[free].tolist(), self.ends[free].tolist(), strict=True
            )
        )
        return {lower: form for (lower, form), _ in reversed(forms.most_common()) if form.isalnum()}


def _deliberate_line_ends(raw: str) -> list[int]:
    """The ends of headings and list items: lines too short for wrapping to have ended them."""
    lines = raw.split("\n")
    sizes = [0, *(len(line.strip()) for line in lines), 0]
    ends, offset = [], -1
    for i, line in enumerate(lines[:-1], 1):
        offset += len(line) + 1
        short = sizes[i] < 0.7 * max(sizes[i - 1], sizes[i + 1]) or not sizes[i + 1]
        runs_on = line.rstrip().endswith(("-", "\u00ad")) or (
            lines[i].lstrip()[:1].islower() and line.count(" ") > 2
        )
        if (short or line.count(" ") < 3) and not runs_on:
            ends.append(offset)
    return ends


def _restore_compounds(parts: list[str]) -> list[str]:
    """Keep a line-end hyphen where the text has the same compound within a line."""
    broken = {part for part in parts[1::2] if "\n" in part}
    if not broken:
        return parts
    pairs = {
        (parts[i - 1].lower(), parts[i + 1].lower())
        for i in range(2, len(parts) - 1, 2)
        if parts[i] == "-"
    }
    restored = []
    for part in parts:
        halves = words.compound_halves(part) if part in broken else []
        if tuple(map(str.lower, halves)) in pairs:
            restored += [halves[0], part[len(halves[0]) : -len(halves[1])], halves[1]]
        else:
            restored.append(part)
    return restored
