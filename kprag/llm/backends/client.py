"""The `openai` SDK's client, set up to retry what may pass and to keep keys where they belong."""

import os
from typing import Any

import openai

from kprag.errors import LLMError
from kprag.llm.backends.endpoint import Endpoint
from kprag.llm.backends.faults import SPENT_QUOTA, cannot_connect

RETRIES = 5


class _Http(openai.DefaultHttpxClient):
    """Keeps the SDK from retrying a spent quota, or a server that has never answered."""

    _answered = False

    def send(self, *args: Any, **options: Any) -> Any:
        try:
            response = super().send(*args, **options)
        except Exception as error:
            if cannot_connect(error) and not self._answered:
                raise openai.OpenAIError("No connection") from error  # the SDK passes these on
            raise
        self._answered = True
        if response.status_code == 429:
            response.read()
            if SPENT_QUOTA.search(response.text):
                response.headers["x-should-retry"] = "false"
        return response


def connect(endpoint: Endpoint, timeout: float) -> openai.OpenAI:
    key = endpoint.key or "none"
    if endpoint.is_openai and not endpoint.key:
        raise LLMError("There is no key for OpenAI. Set OPENAI_API_KEY.")
    if not (key.isascii() and key.isprintable()):
        raise LLMError(f"The key has characters that no key has. Check {endpoint.key_variable}.")
    return openai.OpenAI(
        base_url=endpoint.url,
        api_key=key,
        timeout=openai.Timeout(timeout, connect=5),
        max_retries=RETRIES,
        default_headers=None if endpoint.own else _foreign_headers(key),
        http_client=_Http(),
    )


def _foreign_headers(key: str) -> dict[str, Any]:
    """Without those that the SDK takes from the environment, which are meant for OpenAI."""
    custom = os.environ.get("OPENAI_CUSTOM_HEADERS", "").splitlines()
    names = ["OpenAI-Organization", "OpenAI-Project", *(h.split(":")[0].strip() for h in custom)]
    omitted = {name: openai.Omit() for name in names if name.lower() != "authorization"}
    return {**omitted, "Authorization": f"Bearer {key}"}
