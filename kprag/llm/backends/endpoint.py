"""Where requests go, and which key may go with them."""

import os
from dataclasses import dataclass, field
from urllib.parse import urlsplit

from kprag.errors import InputError

OPENAI_URL = "https://api.openai.com/v1"
OLLAMA_URL = "http://localhost:11434/v1"


@dataclass(frozen=True)
class Endpoint:
    """`own` marks OpenAI or the user's OPENAI_BASE_URL: the only ones to see OPENAI_* settings."""

    url: str = field(repr=False)
    own: bool
    named: bool
    given_key: str | None = field(repr=False)

    @property
    def is_openai(self) -> bool:
        return self.url == OPENAI_URL

    @property
    def address(self) -> str:
        """The URL without a password or a query."""
        parts = urlsplit(self.url)
        return f"{parts.scheme}://{parts.netloc.rpartition('@')[2]}{parts.path}"

    @property
    def key_variable(self) -> str:
        return "OPENAI_API_KEY" if self.own else "KPRAG_API_KEY"

    @property
    def key(self) -> str:
        """Read when it is needed, so that setting it mends a run in a notebook."""
        ambient = os.environ.get(self.key_variable, "") if self.own or self.named else ""
        return (self.given_key or ambient).strip()


def find_endpoint(kind: str, base_url: str | None, api_key: str | None) -> Endpoint:
    usual = (os.environ.get("OPENAI_BASE_URL") or OPENAI_URL).rstrip("/")
    url = (base_url or (usual if kind == "openai" else OLLAMA_URL)).rstrip("/")
    try:
        parts = urlsplit(url)
        valid = parts.scheme in ("http", "https") and parts.hostname and parts.port != 0
    except ValueError:
        valid = False
    if not valid or not url.isprintable():
        raise InputError("The base URL is not valid. Write it like http://localhost:8000/v1.")
    if kind == "ollama" and not parts.path:
        url += "/v1"
    return Endpoint(url, kind == "openai" and url in (usual, OPENAI_URL), bool(base_url), api_key)
