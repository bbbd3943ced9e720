"""What is sent to a model, and what comes back."""

from dataclasses import dataclass
from typing import NamedTuple


class Message(NamedTuple):
    role: str
    content: str


Messages = tuple[Message, ...]


@dataclass(frozen=True)
class Request:
    """`format` names the reply's format. With no `seed`, the model takes its likeliest words."""

    messages: Messages
    format: str
    max_tokens: int
    seed: int | None = None

    @property
    def temperature(self) -> float:
        return 0.0 if self.seed is None else 0.8


@dataclass(frozen=True)
class Reply:
    """`tokens` are the input and output counts, where the model gave them."""

    text: str = ""
    tokens: tuple[int, int] | None = None
    truncated: bool = False
    refused: bool = False
    overflowed: bool = False
    error: str | None = None


OVERFLOW = Reply(
    overflowed=True,
    error="The prompt is longer than the model's context. Give its real size with --context.",
)


def as_dicts(messages: Messages) -> list[dict[str, str]]:
    return [message._asdict() for message in messages]


def without_system_role(messages: Messages) -> Messages:
    """For models that have none: the system message opens the first user message."""
    if messages[0].role != "system":
        return messages
    system, first, *rest = messages
    return (Message("user", f"{system.content}\n\n{first.content}"), *rest)
