"""Prompts: TOML files that are found, checked and filled in."""

import hashlib
import logging
import re
import tomllib
from collections.abc import Mapping
from dataclasses import astuple, dataclass
from pathlib import Path
from typing import Any

from kprag.errors import OutputError, PromptError
from kprag.llm.formats import FORMATS
from kprag.text.words import well_formed

_PLACEHOLDER = re.compile(r"\{ *(\w[\w .-]*?) *\}")
_PLACEHOLDERS = {
    "system": ("language",),
    "example": ("text", "title", "body", "language"),
    "query": ("text", "title", "body", "language", "candidates"),
}
_NAMES = "|".join(_PLACEHOLDERS["query"])
_MISTYPED = re.compile(rf"\{{\{{ *(?:{_NAMES}) *\}}\}}|\{{(?:{_NAMES})(?:[:!]\w?\}}|[)\]]|\n|$)")
_TYPESET = re.compile("[‘’“”\xa0]")
_CHOICES = {"reply": tuple(FORMATS), "example_phrases": ("all", "present", "absent")}
_TYPES = dict.fromkeys(["description", *_PLACEHOLDERS, *_CHOICES], str) | {"example_tokens": int}


@dataclass(frozen=True)
class Prompt:
    path: Path
    description: str = ""
    system: str = ""
    example: str = "{text}"
    query: str = ""
    reply: str = "json"
    example_phrases: str = "all"
    example_tokens: int = 400

    @property
    def name(self) -> str:
        return self.path.stem

    @property
    def digest(self) -> str:
        """Changes with anything that shapes a request, so not with the description or comments."""
        return hashlib.sha256(repr(astuple(self)[2:]).encode()).hexdigest()[:8]

    @property
    def shows_candidates(self) -> bool:
        return "candidates" in _PLACEHOLDER.findall(self.query)


def fill(template: str, values: Mapping[str, str]) -> str:
    """In one pass, so that braces in a value stay text."""
    filled = _PLACEHOLDER.sub(lambda match: values[match[1]], template)
    return well_formed(filled.strip())


def load_prompt(name: str | Path | Prompt) -> Prompt:
    """From a file, else by name from ./prompts, else from the package."""
    if isinstance(name, Prompt):
        return name
    path = _find(name)
    settings = _read(path)
    for key, value in settings.items():
        if key not in _TYPES:
            raise PromptError(f"{path} has the unknown setting {key!r}. Use: {', '.join(_TYPES)}.")
        if type(value) is not _TYPES[key] or (isinstance(value, int) and value < 1):
            kind = "text in quotes" if _TYPES[key] is str else "a whole number above 0"
            raise PromptError(f"{path} has a wrong value for {key}. Make it {kind}.")
        if key in _CHOICES and value not in _CHOICES[key]:
            raise PromptError(f"{path} has {key} = {value!r}. Use: {', '.join(_CHOICES[key])}.")
    prompt = Prompt(path, **settings)
    for part in _PLACEHOLDERS:
        _check_placeholders(path, part, getattr(prompt, part))
    return prompt


def list_prompts() -> list[Prompt]:
    """Every prompt that a name alone finds. A broken one gets a warning."""
    prompts = []
    for path in _named().values():
        try:
            prompts.append(load_prompt(path))
        except PromptError as error:
            logging.getLogger("kprag").warning("%s", error)
    return prompts


def copy_prompt(name: str | Path, destination: str | Path | None = None) -> Path:
    """Copy a prompt out for editing, by default into ./prompts, where its name then finds it."""
    source = _find(name)
    target = Path(destination or Path("prompts", source.name)).expanduser()
    if target.is_dir() or str(destination).endswith(("/", "\\")):
        target /= source.name
    elif not target.suffix:
        target = target.with_suffix(".toml")
    try:
        content = source.read_bytes()
        target.parent.mkdir(parents=True, exist_ok=True)
        with target.open("xb") as file:
            file.write(content)
    except OSError as error:
        raise OutputError(f"Cannot write {target} ({error.strerror}). Name a new file.") from error
    return target


def _named() -> dict[str, Path]:
    package = Path(__file__).parents[1]
    shipped = package / "prompts" if (package / "prompts").is_dir() else package.parent / "prompts"
    folders = (shipped, Path("prompts"))
    return {path.stem: path for folder in folders for path in sorted(folder.glob("*.toml"))}


def _find(name: str | Path) -> Path:
    if (path := Path(name).expanduser()).is_file():
        return path
    named = _named()
    if found := named.get(str(name).removesuffix(".toml")):
        return found
    raise PromptError(f"No prompt {str(name)!r}. Give a file, or one of: {', '.join(named)}.")


def _read(path: Path) -> dict[str, Any]:
    text = ""
    try:
        return tomllib.loads(text := path.read_text(encoding="utf-8-sig"))
    except (OSError, ValueError) as error:
        typeset = ", with no curly quotes or non-breaking spaces" * bool(_TYPESET.search(text))
        raise PromptError(
            f"Cannot read the prompt {path} ({error}). Write it as TOML in UTF-8{typeset}; "
            "`kprag prompt copy default FILE` gives a start."
        ) from error


def _check_placeholders(path: Path, part: str, template: str) -> None:
    used = set(_PLACEHOLDER.findall(template))
    valid = ", ".join(f"{{{name}}}" for name in _PLACEHOLDERS[part])
    if unknown := sorted(used.difference(_PLACEHOLDERS[part])):
        raise PromptError(
            f"{path} has the unknown placeholder {{{unknown[0]}}} in {part}. Use: {valid}."
        )
    if typo := _MISTYPED.search(template):
        raise PromptError(
            f"{path} has the mistyped placeholder {typo[0].strip()} in {part}. Use: {valid}."
        )
    whole = "text" in used or {"title", "body"} <= used
    if (part == "query" and not whole) or (part == "example" and not used - {"language"}):
        raise PromptError(
            f"{path} does not show the document in {part}. "
            f"Add {{text}}, or {{title}} and {{body}}; the valid names are {valid}."
        )
