"""One proposal from the replies about a document: those of its parts and of several samples."""

from collections import defaultdict
from collections.abc import Callable, Sequence
from statistics import fmean

from kprag.llm.chat import Reply
from kprag.llm.parsing import parse
from kprag.source import Proposal

Key = Callable[[str], str]


def combine(replies: Sequence[Reply], notes: Sequence[str], key: Key) -> Proposal:
    """If any request failed, so did the document, though it keeps the others' phrases."""
    answered = [reply for reply in replies if not (reply.error or reply.refused)]
    lists = [parse(reply.text, reply.truncated) for reply in answered]
    outcomes = {
        "The LLM declined to answer": sum(reply.refused for reply in replies),
        "The LLM gave no list of phrases": lists.count([]),
        "The LLM was cut off at --max-tokens": sum(reply.truncated for reply in answered),
    }
    remarks = [
        f"{outcome} in {times} of {len(replies)} replies." if len(replies) > 1 else f"{outcome}."
        for outcome, times in outcomes.items()
        if times
    ]
    scores = vote(lists, key)
    error = next((reply.error for reply in replies if reply.error), None)
    return Proposal(list(scores), list(scores.values()), error=error, notes=[*notes, *remarks])


def vote(lists: Sequence[Sequence[str]], key: Key) -> dict[str, float]:
    """Scores, best first: by how many lists hold a phrase, then by how early."""
    spellings: dict[str, str] = {}
    weights = defaultdict(list)
    for phrases in lists:
        identities = [key(phrase) for phrase in phrases]
        for identity, phrase in zip(identities, phrases, strict=True):
            spellings.setdefault(identity, phrase)
        for rank, identity in enumerate(dict.fromkeys(filter(None, identities))):
            weights[identity].append(10 / (10 + rank))
    scores = {spellings[k]: (len(w) - 1 + fmean(w)) / len(lists) for k, w in weights.items()}
    return dict(sorted(scores.items(), key=lambda item: -item[1]))
