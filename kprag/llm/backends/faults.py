"""Which of a provider's errors stop the run, and which lose only one request."""

import re
from collections.abc import Iterator

from kprag.errors import LLMError
from kprag.llm.chat import OVERFLOW, Reply

SPENT_QUOTA = re.compile(r"insufficient_quota|billing_not_active|credit balance is too low")
_OVERFLOW = re.compile(
    r"context[ _]?(length|size|window|overflow)|maximum (model )?length|(prompt|input) is too long",
    re.I,
)
_DENIED = re.compile(r"Authentication|PermissionDenied")
_MODERATED = re.compile(r"moderat|(input|content|prompt) was flagged|content.(policy|filter)", re.I)
_NO_MODEL = re.compile(
    r"model_not_found|invalid model|not a valid model|unknown model|is pinned to"
    r"|\bmodel\b.{0,100}(not found|does not exist)",
    re.I,
)
_NO_CONNECTION = re.compile(
    r"\b(Connect(Error|Timeout)|ProxyError|(Model)?Connection(Refused)?Error)\b"
)
_KEY = re.compile(r"\bsk-[\w*-]{6,}|(?<=Bearer )\S+")


def described(error: Exception) -> str:
    """An error's class, codes and first words. Further on, it may quote the document."""
    codes = [str(getattr(error, name, None) or "") for name in ("code", "type", "param")]
    return " ".join([type(error).__name__, *codes, _message(error)[:400]])


def is_overflow(error: Exception) -> bool:
    status = getattr(error, "status_code", None)
    return status != 429 and bool(_OVERFLOW.search(described(error)))


def cannot_connect(error: BaseException) -> bool:
    """By name, as each SDK, and each version of one, has its own HTTP client."""
    return any(_NO_CONNECTION.search(type(cause).__name__) for cause in _causes(error))


def diagnose(error: Exception, who: str, key_hint: str, key: str = "") -> Reply:
    """The failed reply for an error, or LLMError if no other request could do better."""
    status = getattr(error, "status_code", None)
    kinds = " ".join(kind.__name__ for kind in type(error).__mro__)
    evidence, said = described(error), _summary(error, key)
    if status == 402 or SPENT_QUOTA.search(evidence):
        fatal = f"The quota for {who} is spent. Add credit, then run again to resume."
    elif status == 403 and _MODERATED.search(evidence):
        return Reply(error=f"{who} would not take this text ({said}). Label it without the LLM.")
    elif status == 403:
        fatal = f"Access to {who} was denied ({said}). {key_hint}"
    elif status == 401 or _DENIED.search(kinds) or "API key not valid" in evidence:
        fatal = f"Access to {who} was denied{f' (HTTP {status})' if status else ''}. {key_hint}"
    elif is_overflow(error):
        return OVERFLOW
    elif status in (404, 405) or "ModelNotFound" in kinds or _NO_MODEL.search(evidence):
        fatal = f"Cannot find {who} ({said}). Check the model's name and the base URL."
    elif cannot_connect(error):
        fatal = f"Cannot reach {who}. Check that the server is running, and its address."
    elif "Timeout" in kinds:
        return Reply(error=f"The request to {who} timed out. Run again, with less --concurrency.")
    else:
        remedy = "Run again, with less --concurrency." if status == 429 else "Run again to retry."
        return Reply(error=f"The request to {who} failed ({said}). {remedy}")
    raise LLMError(fatal) from None  # the cause may quote the key


def _message(error: Exception) -> str:
    body = getattr(error, "body", None) or error
    return str(
        body.get("message") or body.get("detail") or body if isinstance(body, dict) else body
    )


def _summary(error: Exception, key: str) -> str:
    text, status = _message(error), getattr(error, "status_code", None)
    text = _KEY.sub("[key]", text.replace(key, "[key]") if key else text)
    line = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    return f"{f'HTTP {status}' if status else type(error).__name__}: {line[:200].rstrip('.')}"


def _causes(error: BaseException | None) -> Iterator[BaseException]:
    while error is not None:
        yield error
        error = error.__cause__
