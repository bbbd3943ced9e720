"""Getting replies: from the cache if they are there, else from the model, counted either way."""

import json
import threading
from collections.abc import Iterable
from dataclasses import astuple, replace
from functools import cached_property

from kprag.cache import Cache
from kprag.errors import LLMError
from kprag.llm.backends import Backend
from kprag.llm.chat import Reply, Request
from kprag.llm.chatter import answer
from kprag.llm.parsing import is_refusal, parse
from kprag.llm.usage import TYPICAL_REPLY, Estimate, Usage

_NOT_CACHED = Reply(error="The LLM's reply is not in the cache. Run with --cache on to ask for it.")
_HOPELESS = 48  # failed requests, before any that worked, that stop a run


class Dispatcher:
    def __init__(self, backend: Backend, cache: str) -> None:
        self.backend = backend
        self.cache = cache
        self.usage = Usage()
        self._counting = threading.Lock()
        self._worked, self._failures = False, 0

    def replies(self, requests: Iterable[Request]) -> dict[Request, Reply]:
        """Equal requests are sent once."""
        replies: dict[Request, Reply] = {}

        def receive(request: Request, reply: Reply) -> None:
            replies[request] = reply = _judged(reply, request)
            self._keep(request, reply)
            with self._counting:
                self._count_cost(request, reply)
                self._count_outcome(reply)
                self._give_up_if_hopeless(reply)

        missing = []
        for request in dict.fromkeys(requests):
            kept = self._kept(request)
            if kept or self.cache == "replay":
                replies[request] = kept or _NOT_CACHED
                self.usage.cached += kept is not None
                self._count_outcome(replies[request])
            else:
                missing.append(request)
        if missing:
            self.backend.complete(missing, receive)
        return replies

    def estimate(self, request: Request) -> Estimate:
        if self._kept(request):
            return Estimate(cached=1)
        tokens, exact = self.backend.measure(request)
        reply = min(TYPICAL_REPLY, request.max_tokens)
        return Estimate(1, tokens, reply, request.max_tokens, approximate=int(not exact))

    @cached_property
    def _store(self) -> Cache:
        return Cache("replies")

    def _key(self, request: Request) -> str:
        return json.dumps([self.backend.fingerprint, astuple(request), request.temperature])

    def _keep(self, request: Request, reply: Reply) -> None:
        if self.cache == "on" and (reply.overflowed or not reply.error):
            value = json.dumps(vars(reply) | {"tokens": None}).encode()
            self._store.update({self._key(request): value})

    def _kept(self, request: Request) -> Reply | None:
        """An overflow or a reply with no phrase is asked for again, and kept only for a replay."""
        if self.cache == "off" or not (value := self._store.get(self._key(request))):
            return None
        reply = Reply(**json.loads(value))
        useful = reply.refused or parse(reply.text, reply.truncated)
        return reply if useful or self.cache == "replay" else None

    def _count_cost(self, request: Request, reply: Reply) -> None:
        tokens = reply.tokens
        if tokens is None and reply.text:
            count = self.backend.count
            tokens = sum(count(message.content) for message in request.messages), count(reply.text)
            self.usage.unmetered += 1
        self.usage.requests += 1
        self.usage.input_tokens += tokens[0] if tokens else 0
        self.usage.output_tokens += tokens[1] if tokens else 0

    def _count_outcome(self, reply: Reply) -> None:
        self.usage.truncated += reply.truncated
        self.usage.refused += reply.refused
        self.usage.failed += bool(reply.error) and not reply.overflowed
        self._worked |= not reply.error

    def _give_up_if_hopeless(self, reply: Reply) -> None:
        self._failures += not (self._worked or reply.overflowed)
        if self._failures == _HOPELESS:
            self._failures = 0
            raise LLMError(f"The first {_HOPELESS} requests all failed. The last: {reply.error}")


def _judged(reply: Reply, request: Request) -> Reply:
    """Mark a refusal in plain words as one, and a reply with nothing in it as failed."""
    if reply.error or reply.refused:
        return reply
    if is_refusal(reply.text):
        return replace(reply, refused=True)
    if reply.truncated and not parse(reply.text, truncated=True):
        return replace(
            reply,
            error=f"The LLM used up its {request.max_tokens:,} tokens before it gave a phrase. "
            "Raise --max-tokens: a model's reasoning counts against it.",
        )
    if not answer(reply.text):
        return replace(reply, error="The LLM's reply was empty. Run again to retry it.")
    return reply
