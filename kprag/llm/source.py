"""The `LLM` source: plan each document's requests, get the replies, and merge them."""

from collections.abc import Callable, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from kprag.errors import InputError, LLMError
from kprag.llm.backends import InProcess, open_backend
from kprag.llm.budget import Plan, Planner
from kprag.llm.chat import Messages, Request
from kprag.llm.dispatch import Dispatcher
from kprag.llm.prompt import Prompt, load_prompt
from kprag.llm.tokens import Count, count_messages
from kprag.llm.usage import Estimate, Usage
from kprag.llm.voting import combine
from kprag.options import check_count
from kprag.source import Proposal, Query

CONCURRENCY = 24
_SHRINKS = 4  # how often a prompt that overflows the context is halved


@dataclass(frozen=True)
class Rendering:
    """What one sample sends for a document: a conversation per part. It prints as a transcript."""

    conversations: Sequence[Messages]
    tokens: int
    exact: bool
    notes: Sequence[str]

    def __str__(self) -> str:
        turns = [f"[{role}]\n{text}" for messages in self.conversations for role, text in messages]
        size = f"{self.tokens:,} tokens{'' if self.exact else ' (estimated)'}"
        return "\n\n".join([*turns, *self.notes, size])


class LLM:
    """`model` is `openai:MODEL`, `ollama:MODEL`, `hf:MODEL` or a LangChain chat model.

    `context` and `max_tokens` default to what suits the back end. Nothing is loaded or contacted
    until it is needed.
    """

    name = "llm"

    def __init__(
        self,
        model: Any,
        *,
        prompt: str | Path | Prompt = "default",
        base_url: str | None = None,
        api_key: str | None = None,
        samples: int = 1,
        concurrency: int = CONCURRENCY,
        context: int | None = None,
        max_tokens: int | None = None,
        cache: str = "on",
        device: str | None = None,
        timeout: float = 300,
    ) -> None:
        check_count("samples", samples, 1)
        check_count("concurrency", concurrency, 1)
        check_count("context", context, 1)
        check_count("max_tokens", max_tokens, 1)
        if cache not in ("on", "off", "replay"):
            raise InputError(f"Unknown cache mode {cache!r}. Use on, off or replay.")
        load_prompt(prompt)
        self.samples, self.concurrency = samples, concurrency
        self._prompt, self._context, self._max_tokens = prompt, context, max_tokens
        self._backend = open_backend(model, base_url, api_key, concurrency, timeout, device)
        self._dispatcher = Dispatcher(self._backend, cache)
        again = partial(
            LLM, model, base_url=base_url, api_key=api_key, timeout=timeout, cache=cache
        )
        self._again = partial(
            again, samples=samples, context=context, max_tokens=max_tokens, device=device
        )

    @property
    def prompt(self) -> Prompt:
        """The prompt as its file is now."""
        return load_prompt(self._prompt)

    @property
    def identity(self) -> str:
        """Such as `openai:gpt-4o-mini default@1a2b3c4d`. It holds no key and no address."""
        prompt = self.prompt
        samples = f" x{self.samples}" if self.samples > 1 else ""
        return f"{self._backend.name} {prompt.name}@{prompt.digest}{samples}"

    @property
    def fingerprint(self) -> str:
        """Everything but the document and the examples that shapes a reply."""
        return f"{self.identity} {self._backend.fingerprint} {self._limits()}"

    @property
    def usage(self) -> Usage:
        return self._dispatcher.usage

    def __repr__(self) -> str:
        return f"LLM({self._backend.name!r}, prompt={str(self._prompt)!r})"

    def __reduce__(self) -> tuple[object, ...]:
        """With the prompt as it is now. A key from the environment stays there."""
        again = partial(self._again, prompt=self.prompt, concurrency=self.concurrency)
        return _revived, (again, self._backend.destination)

    def pinned(self) -> "LLM":
        """With the prompt as it is now, and the same connection and usage."""
        twin = object.__new__(type(self))
        vars(twin).update(vars(self), _prompt=self.prompt)
        return twin

    def for_worker(self, concurrency: int, device: str) -> "LLM":
        return self._again(prompt=self.prompt, concurrency=concurrency, device=device)

    @property
    def in_process(self) -> bool:
        return isinstance(self._backend, InProcess)

    def propose(self, queries: Sequence[Query]) -> list[Proposal]:
        prompt, count = self.prompt, self._backend.count
        plans = {i: self._plan(query, prompt) for i, query in enumerate(queries)}
        proposals = [Proposal()] * len(queries)
        for shrinks in range(_SHRINKS + 1):
            requests = {i: self._requests(plan, prompt) for i, plan in plans.items()}
            replies = self._dispatcher.replies(r for batch in requests.values() for r in batch)
            shorter = {}
            for i, plan in plans.items():
                own = [replies[request] for request in requests[i]]
                proposals[i] = combine(own, plan.notes, queries[i].text.language.key)
                if overflows := [r.messages for r in requests[i] if replies[r].overflowed]:
                    room = min(count_messages(messages, count) for messages in overflows) // 2
                    if shrinks < _SHRINKS and (smaller := _within(room, queries[i], prompt, count)):
                        shorter[i] = smaller
                    else:
                        self.usage.failed += 1
            plans = shorter
        return proposals

    def estimate(self, queries: Sequence[Query]) -> Estimate:
        """What `propose` would send. This sends nothing and needs no key."""
        prompt = self.prompt
        requests = (r for q in queries for r in self._requests(self._plan(q, prompt), prompt))
        return sum(map(self._dispatcher.estimate, dict.fromkeys(requests)), Estimate())

    def render(self, query: Query) -> Rendering:
        prompt = self.prompt
        plan = self._plan(query, prompt)
        sizes = [self._backend.measure(r) for r in self._requests(plan, prompt)[:: self.samples]]
        tokens, exact = sum(size for size, _ in sizes), all(exact for _, exact in sizes)
        return Rendering(plan.conversations, tokens, exact, plan.notes)

    def _limits(self) -> tuple[int, int]:
        """The tokens allowed for a prompt, less a margin for miscounting, and for its reply."""
        context = self._context or self._backend.context
        reply = self._max_tokens or min(self._backend.max_tokens, max(1, context // 4))
        return (context - reply) * 9 // 10, reply

    def _plan(self, query: Query, prompt: Prompt) -> Plan:
        room, reply = self._limits()
        try:
            return Planner(query, prompt, self._backend.count).plan(room)
        except InputError as error:
            raise InputError(
                f"{error} The context is taken to be {self._context or self._backend.context:,} "
                f"tokens, and {reply:,} are kept for the reply. "
                "Raise --context, lower --max-tokens or shorten the prompt."
            ) from None

    def _requests(self, plan: Plan, prompt: Prompt) -> list[Request]:
        seeds = range(1, self.samples + 1) if self.samples > 1 else [None]
        limit = self._limits()[1]
        return [Request(part, prompt.reply, limit, s) for part in plan.conversations for s in seeds]


def _revived(again: Callable[[], LLM], destination: str) -> LLM:
    """Another machine's environment must not send the text, or its own key, somewhere else."""
    if (llm := again())._backend.destination != destination:
        raise LLMError("OPENAI_BASE_URL differs between the machines. Set it alike on each.")
    return llm


def _within(room: int, query: Query, prompt: Prompt, count: Count) -> Plan | None:
    try:
        return Planner(query, prompt, count).plan(room)
    except InputError:
        return None
