"""Third-party parsers' failures as errors that a user can act on."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager

from kprag.errors import InputError, KpragError


@contextmanager
def parser_errors(name: str, kind: str, remedy: str) -> Iterator[None]:
    """On damaged input, parsers of binary formats raise every type of exception."""
    try:
        yield
    except KpragError:
        raise
    except Exception as error:
        cause = " ".join(str(error).split())[:120] or type(error).__name__
        raise InputError(f"{name} cannot be read as {kind} ({cause}). {remedy}") from error


@contextmanager
def silenced(library: str) -> Iterator[None]:
    """Mute a parser's log, where kprag reports what matters itself."""
    logger = logging.getLogger(library)
    level = logger.level
    logger.setLevel(logging.CRITICAL)
    try:
        yield
    finally:
        logger.setLevel(level)
