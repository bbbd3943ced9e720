"""OpenAI, and any server that speaks its protocol."""

import re
from collections.abc import Sequence
from functools import cached_property
from typing import Any

from kprag.errors import LLMError
from kprag.llm.backends.base import LARGE_CONTEXT, SMALL_CONTEXT, Receive, Remote
from kprag.llm.backends.endpoint import Endpoint
from kprag.llm.backends.faults import described, diagnose, is_overflow
from kprag.llm.chat import Reply, Request, as_dicts, without_system_role
from kprag.llm.formats import JSON_SCHEMA
from kprag.llm.tokens import count_messages

# How an error names each thing that a request can do without.
_OPTIONAL = {
    "max_tokens": r"\bmax_tokens\b",
    "max_completion_tokens": r"\bmax_completion_tokens\b",
    "temperature": r"\btemperature\b",
    "seed": r"\bseed\b",
    "response_format": r"response.format|json.schema|structured output",
    "system": r"system.{0,20}(not supported|not enabled)|not support.{0,20}system",
}


class Server(Remote):
    def __init__(
        self, kind: str, model: str, endpoint: Endpoint, concurrency: int, timeout: float
    ) -> None:
        self.name = f"{kind}:{model}"
        self.concurrency = concurrency
        self.max_tokens = 4096 if endpoint.is_openai else 1024
        self._model, self._endpoint, self._timeout = model, endpoint, timeout
        self.destination = f"{endpoint.address} {endpoint.key_variable}"
        self._who = f"{model} at {endpoint.address}"
        self._refused: set[str] = set()
        self._client: Any = None
        self._key = ""

    @property
    def fingerprint(self) -> str:
        return self._who

    @property
    def context(self) -> int:
        return LARGE_CONTEXT if self._endpoint.is_openai else SMALL_CONTEXT

    def measure(self, request: Request) -> tuple[int, bool]:
        if (encoding := self._encoding) is None:
            return super().measure(request)
        return count_messages(request.messages, lambda s: len(encoding.encode_ordinary(s))), True

    @cached_property
    def _encoding(self) -> Any:
        if not self._endpoint.is_openai:
            return None
        try:
            import tiktoken

            return tiktoken.encoding_for_model(self._model)
        except Exception:  # a model that it does not know, or no network for its first download
            return None

    def complete(self, requests: Sequence[Request], receive: Receive) -> None:
        from kprag.llm.backends.client import connect

        if self._client is None or self._key != self._endpoint.key:
            self._client, self._key = connect(self._endpoint, self._timeout), self._endpoint.key
        super().complete(requests, receive)

    def _send(self, request: Request) -> Reply:
        return self._send_without(request, set(self._refused))

    def _send_without(self, request: Request, dropped: set[str]) -> Reply:
        """An option stays dropped only if that helped: an error may quote a document's words."""
        options = self._options(request, dropped)
        system = request.messages[0].role == "system" and "system" not in dropped
        messages = request.messages if system else without_system_role(request.messages)
        try:
            completion = self._client.chat.completions.create(
                model=self._model, messages=as_dicts(messages), **options
            )
        except Exception as error:  # the SDK lets through some errors of its HTTP client and JSON
            refused = _refused_option(error, [*options, "system"] if system else list(options))
            if refused is None:
                hint = f"Check {self._endpoint.key_variable}, and that it may use this model."
                return diagnose(error, self._who, hint, self._key)
        else:
            self._refused |= dropped
            return self._read(completion)
        return self._send_without(request, dropped | {refused})

    def _options(self, request: Request, dropped: set[str]) -> dict[str, Any]:
        # Ollama ignores OpenAI's newer name without an error, so other servers get the older first.
        names = ["max_completion_tokens", "max_tokens"][:: 1 if self._endpoint.is_openai else -1]
        limit = next((name for name in names if name not in dropped), None)
        if limit is None:
            raise LLMError(
                f"{self._who} refuses a limit of {request.max_tokens:,} tokens. Lower --max-tokens."
            )
        options: dict[str, Any] = {"temperature": request.temperature}
        if request.seed is not None:
            options["seed"] = request.seed
        if request.format == "json":
            options["response_format"] = {"type": "json_schema", "json_schema": JSON_SCHEMA}
        allowed = {name: value for name, value in options.items() if name not in dropped}
        return {limit: request.max_tokens, **allowed}

    def _read(self, completion: Any) -> Reply:
        try:
            choice = completion.choices[0]
            text, refusal = choice.message.content or "", choice.message.refusal
        except (AttributeError, LookupError, TypeError):
            return Reply(error=f"{self._who} sent no chat completion. Check the base URL.")
        if isinstance(text, list):  # some servers send blocks of text and of reasoning
            text = "".join(
                str(block.get("text") or "") for block in text if isinstance(block, dict)
            )
        sent, received = (
            getattr(completion.usage, name, None) for name in ("prompt_tokens", "completion_tokens")
        )
        return Reply(
            str(text),
            (sent, received) if isinstance(sent, int) and isinstance(received, int) else None,
            truncated=choice.finish_reason == "length",
            refused=bool(refusal) or choice.finish_reason == "content_filter",
        )


def _refused_option(error: Exception, sent: Sequence[str]) -> str | None:
    if getattr(error, "status_code", None) not in (400, 422) or is_overflow(error):
        return None
    if (param := getattr(error, "param", None)) in sent:
        return param
    return next((name for name in sent if re.search(_OPTIONAL[name], described(error), re.I)), None)
