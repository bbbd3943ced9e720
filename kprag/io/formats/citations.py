"""Reference managers' formats: RIS, PubMed, Web of Science plain text and BibTeX."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from kprag.errors import InputError
from kprag.io.formats.failures import silenced
from kprag.io.records import Record, Warnings
from kprag.io.values import as_phrases

_PUBMED_TAG = re.compile(r"([A-Z][A-Z0-9]{1,3}) {0,2}-(?: |$)(.*)")
_WOS_TAG = re.compile(r"([A-Z][A-Z0-9])(?: |$)(.*)")
_LATEX_FIELDS = {"title", "abstract", "keywords", "author_keywords", "author", "journal"}


def ris(text: str, warnings: Warnings) -> Iterator[Record]:
    import rispy

    records = []
    # One record at a time, because rispy gives no line numbers and drops one that lacks its `ER`.
    for line, block in _blocks(text, "TY  -", warnings.name):
        entry, *after = re.split(r"(?m)^ER *-.*", block)
        if stray := re.search(r"(?m)^\w\w  - ", "".join(after)):
            raise InputError(
                f"{warnings.name}, line {line + entry.count(chr(10))}: The next record starts "
                f"with {stray[0][:2]}. Start it with a line such as 'TY  - JOUR'."
            )
        (fields,) = rispy.loads(f"{entry.rstrip()}\nER  - \n", enforce_list_tags=False)
        fields.update(fields.pop("unknown_tag", {}))
        for synonym, name in (("primary_title", "title"), ("notes_abstract", "abstract")):
            if name not in fields and synonym in fields:
                fields[name] = fields.pop(synonym)
        terms = as_phrases(fields.get("keywords", []))
        fields["keywords"] = [p for term in terms for p in as_phrases(term, ";")]
        records.append(Record(f"line {line}", fields))
    return _with_all_columns(records)


def pubmed(text: str, warnings: Warnings) -> Iterator[Record]:
    records = list(_tagged(text, "PMID-", _PUBMED_TAG, warnings.name))
    for _, fields in records:
        assert isinstance(fields, dict)
        for tag in {"OT", "MH"} & fields.keys():
            terms = [fields[tag]] if isinstance(fields[tag], str) else fields[tag]
            # MeSH marks major topics and adds qualifiers: `*Neoplasms/therapy`.
            headings = (term.split("/")[0] if tag == "MH" else term for term in terms)
            fields[tag] = list(dict.fromkeys(heading.lstrip("*") for heading in headings))
    return _with_all_columns(records)


def web_of_science(text: str, warnings: Warnings) -> Iterator[Record]:
    text = re.sub(r"(?m)^(ER|EF|FN .*|VR .*)$", "", text)
    return _with_all_columns(_tagged(text, "PT ", _WOS_TAG, warnings.name))


def bibtex(text: str, warnings: Warnings) -> Iterator[Record]:
    import bibtexparser
    from pylatexenc.latex2text import LatexNodes2Text

    decoder = LatexNodes2Text(math_mode="text")
    records = []
    with silenced("bibtexparser"), silenced("pylatexenc"):
        library = bibtexparser.parse_string(text)
        for entry in library.entries:
            place = f"line {(entry.start_line or 0) + 1}"
            fields: dict[str, Any] = {"citation key": entry.key, "type": entry.entry_type}
            for field in entry.fields:
                name, value = field.key.lower(), " ".join(str(field.value).split())
                fields[name] = _from_latex(value, decoder) if name in _LATEX_FIELDS else value
            records.append(Record(place, fields))
    for block in library.failed_blocks:
        warnings.add(
            "skipped: broken BibTeX or a repeated key. Mend the braces, commas or key.",
            f"line {(block.start_line or 0) + 1}",
        )
    return _with_all_columns(records)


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


def _blocks(text: str, first_tag: str, name: str) -> Iterator[tuple[int, str]]:
    """Each record's first line and text."""
    preamble, *blocks = re.split(f"(?m)^\ufeff?(?={first_tag})", text)
    if re.search(r"(?m)^\w\w  - ", preamble) or (preamble.strip() and not blocks):
        raise InputError(
            f"{name}, line 1: A record must start with {first_tag!r}. Export the file again."
        )
    line = preamble.count("\n") + 1
    for block in blocks:
        yield line, block
        line += block.count("\n")


def _tagged(text: str, first_tag: str, tag: re.Pattern[str], name: str) -> Iterator[Record]:
    """Records of tagged lines, where an indented line continues the one before."""
    for start, block in _blocks(text, first_tag, name):
        values: dict[str, list[str]] = {}
        current: list[str] = []
        for number, line in enumerate(block.split("\n"), start):
            if match := tag.fullmatch(line):
                current = values.setdefault(match[1], [])
                current.append(match[2].strip())
            elif line.strip() and line[0].isspace():
                current[-1] += f" {line.strip()}"
            elif line.strip():
                raise InputError(f"{name}, line {number}: The line has no tag. Indent or tag it.")
        yield Record(f"line {start}", {k: v[0] if len(v) == 1 else v for k, v in values.items()})


def _with_all_columns(records: Iterable[Record]) -> Iterator[Record]:
    """Columns are chosen for the file, so one record's lack of `OT` does not bring in `MH`."""
    records = list(records)
    blank = dict.fromkeys(name for record in records for name in record.fields)
    return (Record(place, {**blank, **fields}) for place, fields in records)
