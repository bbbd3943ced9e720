"""The interface of a back end, and the threads of those that wait on a network."""

import threading
from abc import ABC, abstractmethod
from collections.abc import Callable, Sequence

from kprag.llm.chat import Reply, Request
from kprag.llm.tokens import count_messages, estimate_tokens
from kprag.progress import progress

Receive = Callable[[Request, Reply], None]

SMALL_CONTEXT = 4096  # Ollama's default, past which it drops messages without a word
LARGE_CONTEXT = 32_000
_GRACE = 5  # seconds that a stopped run waits for the replies that it has paid for


class Backend(ABC):
    name: str  # for people
    destination = ""  # where requests go, and which key goes with them
    max_tokens = 1024

    @property
    def fingerprint(self) -> str:
        """Everything outside a request that shapes its reply."""
        return self.name

    @property
    def context(self) -> int:
        return SMALL_CONTEXT

    def count(self, text: str) -> int:
        """Tokens, for fitting a prompt. The same offline, or a replay would cut text elsewhere."""
        return estimate_tokens(text)

    def measure(self, request: Request) -> tuple[int, bool]:
        """A request's input tokens, and whether the model's own tokenizer counted them."""
        return count_messages(request.messages, self.count), False

    @abstractmethod
    def complete(self, requests: Sequence[Request], receive: Receive) -> None:
        """Hand over each reply as soon as it is finished, from any thread."""


class Remote(Backend):
    """Threads need no event loop of their own, so they also work inside a running one."""

    concurrency: int
    _tried = False

    @abstractmethod
    def _send(self, request: Request) -> Reply: ...

    def complete(self, requests: Sequence[Request], receive: Receive) -> None:
        from multiprocessing.pool import ThreadPool  # unlike an executor's, its threads are daemons

        stopped = threading.Event()

        def work(request: Request) -> None:
            if stopped.is_set():
                return
            try:
                receive(request, self._send(request))
            except Exception:
                stopped.set()
                raise

        if not self._tried:  # one request alone finds a bad key or a refused parameter
            work(requests[0])
            self._tried, requests = True, requests[1:]
        with ThreadPool(max(1, min(self.concurrency, len(requests)))) as pool:
            try:
                for _ in progress(pool.imap_unordered(work, requests), "LLM", len(requests)):
                    pass
            except BaseException:
                stopped.set()
                pool.close()
                (waiting := threading.Thread(target=pool.join, daemon=True)).start()
                waiting.join(_GRACE)
                raise
