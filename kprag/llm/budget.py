"""Fitting a document and its examples into a model's context."""

from collections.abc import Sequence
from dataclasses import dataclass, replace
from math import ceil

from kprag.document import Document
from kprag.errors import InputError
from kprag.llm.chat import Message, Messages
from kprag.llm.formats import FORMATS
from kprag.llm.prompt import Prompt, fill
from kprag.llm.tokens import Count, count_messages, head
from kprag.source import Query
from kprag.text import Text
from kprag.text.language import NAMES
from kprag.text.words import well_formed

MAX_PARTS = 100
MIN_ROOM = 32  # tokens for the document


@dataclass(frozen=True)
class Plan:
    """One conversation for each part of a document, and notes on what did not fit."""

    conversations: Sequence[Messages] = ()
    notes: Sequence[str] = ()


@dataclass(frozen=True)
class Planner:
    """The document comes first: examples are shortened, then dropped, to keep it whole."""

    query: Query
    prompt: Prompt
    count: Count

    def plan(self, room: int) -> Plan:
        """Conversations of at most `room` tokens each."""
        document, text = self.query.document, self.query.text
        if not text.has_words:
            return Plan()
        spare = room - self._size(self._conversation((), document))
        if spare >= 0:
            shots, notes = self._shots(spare)
            return Plan([self._conversation(shots, document)], notes)
        spare = room - self._size(self._conversation((), Document()))
        if spare < MIN_ROOM:
            raise InputError(f"The prompt {self.prompt.name} leaves no room for a document.")
        shots, notes = self._shots(spare // 3)
        parts, unread = self._parts(spare - self._size(shots))
        if unread:
            notes.append(
                f"The LLM read {len(parts)} parts and not the last {unread:,} characters. "
                "Raise --context, or split the document."
            )
        else:
            notes.append(f"The LLM read the document in {len(parts)} parts.")
        return Plan([self._conversation(shots, part) for part in parts], notes)

    def _parts(self, room: int) -> tuple[list[Document], int]:
        """Parts of about one size, each under the title, and how many characters are left over."""
        title, rest = self.query.document.title, self.query.document.body
        if self.count(title) > room // 4:
            title, rest = "", self.query.document.text
        room -= self.count(title) + 4
        total = self.count(rest)
        room = min(room, ceil(1.2 * total / ceil(total / room))) if total else room
        parts: list[Document] = []
        while len(parts) < MAX_PARTS and (rest or not parts):
            parts.append(Document(head(rest, room, self.count), title))
            rest = rest[len(parts[-1].body) :]
        return parts, len(rest)

    def _shots(self, room: int) -> tuple[Messages, list[str]]:
        """The examples as turns, the most similar last."""
        given = self.query.examples
        examples = [shown for shown in map(self._with_shown_phrases, given) if shown.keyphrases]
        notes = []
        if lacking := len(given) - len(examples):
            notes.append(f"{lacking} of {len(given)} examples had no keyphrase to show the LLM.")
        for divisor in (1, 2, 4):
            limit = max(1, self.prompt.example_tokens // divisor)
            turns = [self._turns(example, limit) for example in examples]
            if sum(map(self._size, turns)) <= room:
                break
        kept: list[Messages] = []
        for pair in turns:
            if (size := self._size(pair)) <= room:
                kept.append(pair)
                room -= size
            elif kept:
                break
        if dropped := len(turns) - len(kept):
            notes.append(f"{dropped} of {len(given)} examples did not fit the LLM's context.")
        if kept and divisor > 1:
            notes.append(f"Examples were cut to {limit} tokens to fit the LLM's context.")
        return tuple(message for pair in reversed(kept) for message in pair), notes

    def _with_shown_phrases(self, example: Document) -> Document:
        if self.prompt.example_phrases == "all":
            return example
        language, present = self.query.text.language, self.prompt.example_phrases == "present"
        find = Text.of(example, language).find
        shown = [p for p in example.keyphrases if bool(find(language.key(p))) == present]
        return replace(example, keyphrases=shown)

    def _turns(self, example: Document, limit: int) -> Messages:
        title = head(example.title, limit, self.count)
        body = head(example.body, max(0, limit - self.count(title)), self.count)
        phrases = FORMATS[self.prompt.reply].write(example.keyphrases)
        return (
            Message("user", self._fill(self.prompt.example, Document(body, title))),
            Message("assistant", well_formed(phrases)),
        )

    def _conversation(self, shots: Messages, document: Document) -> Messages:
        system = self._fill(self.prompt.system, document)
        question = Message("user", self._fill(self.prompt.query, document))
        return (Message("system", system), *shots, question) if system else (*shots, question)

    def _fill(self, template: str, document: Document) -> str:
        values = {
            "text": document.text,
            "title": document.title,
            "body": document.body,
            "language": NAMES[self.query.text.language.code].title(),
            "candidates": "; ".join(self.query.shortlist),
        }
        return fill(template, values)

    def _size(self, messages: Messages) -> int:
        return count_messages(messages, self.count)
