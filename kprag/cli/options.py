"""From parsed arguments to the API's objects."""

import logging
from argparse import Namespace
from collections.abc import Iterator
from typing import TYPE_CHECKING, Any

from kprag.cli.groups import COLUMNS
from kprag.document import Document
from kprag.errors import InputError
from kprag.io import read_documents

if TYPE_CHECKING:
    from kprag.predictor import Predictor

log = logging.getLogger("kprag")

LLM_OPTIONS = ("base_url", "prompt", "samples", "concurrency", "context", "max_tokens", "cache")
MODELS = ("language", "encoder", "device")
_PREDICTOR = ("shots", "examples", "sources", "select", "top", "only", "ban", "seeds", "explain")


def given(arguments: Namespace, *names: str) -> dict[str, Any]:
    return {name: value for name in names if (value := getattr(arguments, name, None)) is not None}


def documents(arguments: Namespace, *paths: str) -> Iterator[Document]:
    """From these files, or else from the command's inputs."""
    columns = {column: getattr(arguments, f"{column}_column") for column in COLUMNS}
    return read_documents(*paths or arguments.inputs, separator=arguments.separator, **columns)


def saved(arguments: Namespace) -> dict[str, str]:
    pairs = getattr(arguments, "saved", None) or ()
    if len(dict(pairs)) < len(pairs):
        raise InputError("Two files after --with have one name. Give each its own.")
    return dict(pairs)


def predictor(arguments: Namespace) -> "Predictor":
    from kprag.llm import LLM
    from kprag.predictor import Predictor

    options = given(arguments, *_PREDICTOR, *MODELS, "ray")
    options["saved"] = saved(arguments)
    if getattr(arguments, "llm", None):
        if "llm" not in map(str.strip, options.get("sources", "llm").split(",")):
            log.warning("--sources leaves out llm, so the LLM is not asked.")
        options["llm"] = LLM(arguments.llm, **given(arguments, *LLM_OPTIONS, "device"))
    elif unused := [
        *given(arguments, *LLM_OPTIONS),
        *["dry_run"] * getattr(arguments, "dry_run", False),
    ]:
        raise InputError(f"--{unused[0].replace('_', '-')} is for an LLM. Name one with --llm.")
    index = getattr(arguments, "index", None)
    return Predictor.load(index, **options) if index is not None else Predictor(**options)
