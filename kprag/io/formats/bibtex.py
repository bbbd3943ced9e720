"""BibTeX, with its LaTeX decoded."""

import re
from collections.abc import Iterator
from typing import Any

from kprag.io.formats.citations import with_all_columns
from kprag.io.formats.failures import silenced
from kprag.io.records import Record, Warnings

_LATEX_FIELDS = {"title", "abstract", "keywords", "author_keywords", "author", "journal"}
# pylatexenc would drop these, and a style's argument with it.
_STYLES = ("texttt", "textsf", "textup", "textmd", "textnormal", "mbox")
_SYMBOLS = {"textless": "<", "textgreater": ">", "textbar": "|", "textunderscore": "_"}


def records(text: str, warnings: Warnings) -> Iterator[Record]:
    import bibtexparser

    decoder = _decoder()
    found = []
    with silenced("bibtexparser"), silenced("pylatexenc"):
        library = bibtexparser.parse_string(text)
        for entry in library.entries:
            place = f"line {(entry.start_line or 0) + 1}"
            fields: dict[str, Any] = {"citation key": entry.key, "type": entry.entry_type}
            for field in entry.fields:
                name, value = field.key.lower(), " ".join(str(field.value).split())
                fields[name] = _from_latex(value, decoder) if name in _LATEX_FIELDS else value
            found.append(Record(place, fields))
    for block in library.failed_blocks:
        warnings.add(
            "skipped: broken BibTeX or a repeated key. Mend the braces, commas or key.",
            f"line {(block.start_line or 0) + 1}",
        )
    return with_all_columns(found)


def _from_latex(value: str, decoder: Any) -> str:
    """Exporters often leave `%`, `&` and a price's `$` unescaped, meaning them as text."""
    if not re.search(r"[\\{$~]|--|``", value):
        return value
    is_price = re.search(r"(?<!\\)\$\d[\d.,]*[ ,.]", value) or value.count("$") % 2
    value = re.sub(r"(?<!\\)[%&#$]" if is_price else r"(?<!\\)[%&#]", r"\\\g<0>", value)
    try:
        return decoder.latex_to_text(value).replace("\xa0", " ")
    except Exception:  # a macro without its arguments: the source is the best text there is
        return value


def _decoder() -> Any:
    from pylatexenc.latex2text import LatexNodes2Text, MacroTextSpec, get_default_latex_context_db

    macros = [MacroTextSpec(name, discard=False) for name in _STYLES]
    macros += [MacroTextSpec(name, symbol) for name, symbol in _SYMBOLS.items()]
    context = get_default_latex_context_db()
    context.add_context_category("kprag", macros=macros, prepend=True)
    return LatexNodes2Text(context, math_mode="text")
