"""Citations as tagged lines: RIS, PubMed and Web of Science plain text."""

import re
from collections.abc import Iterable, Iterator
from typing import Any

from kprag.errors import InputError
from kprag.io.records import Record, Warnings
from kprag.io.values import as_phrases

_RIS_NAMES = {"TY": "type", "TI": "title", "T1": "title", "AB": "abstract", "N2": "abstract"}
_RIS_NAMES |= {"KW": "keywords", "AU": "authors", "PY": "year", "ID": "id", "DO": "doi"}
_RIS_TAG = re.compile(r"([A-Z][A-Z0-9])  ?-(?: |$)(.*)")
_PUBMED_TAG = re.compile(r"([A-Z][A-Z0-9]{1,3}) {0,2}-(?: |$)(.*)")
_WOS_TAG = re.compile(r"([A-Z][A-Z0-9])(?: |$)(.*)")


def ris(text: str, warnings: Warnings) -> Iterator[Record]:
    records = []
    for place, tags in _tagged(text, "TY  -", _RIS_TAG, warnings.name, indents=False):
        fields: dict[str, Any] = {}
        for tag in sorted(tags, key=lambda tag: tag in ("T1", "N2")):  # these only stand in
            name = _RIS_NAMES.get(tag, tag)
            fields[tag if fields.get(name) else name] = tags[tag]
        terms = as_phrases(tags.get("KW"), ";")
        fields["keywords"] = [phrase for term in terms for phrase in as_phrases(term, ";")]
        records.append(Record(place, fields))
    return with_all_columns(records)


def pubmed(text: str, warnings: Warnings) -> Iterator[Record]:
    records = list(_tagged(text, "PMID-", _PUBMED_TAG, warnings.name))
    for _, fields in records:
        assert isinstance(fields, dict)
        for tag in {"OT", "MH"} & fields.keys():
            terms = [fields[tag]] if isinstance(fields[tag], str) else fields[tag]
            # MeSH marks major topics and adds qualifiers: `*Neoplasms/therapy`.
            headings = (term.split("/")[0] if tag == "MH" else term for term in terms)
            fields[tag] = list(dict.fromkeys(heading.lstrip("*") for heading in headings))
    return with_all_columns(records)


def web_of_science(text: str, warnings: Warnings) -> Iterator[Record]:
    text = re.sub(r"(?m)^(ER|EF|FN .*|VR .*)$", "", text)
    return with_all_columns(_tagged(text, "PT ", _WOS_TAG, warnings.name))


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


def _tagged(
    text: str, first_tag: str, pattern: re.Pattern[str], name: str, indents: bool = True
) -> Iterator[Record]:
    """Records of tagged lines. `indents` says that a wrapped line must be indented."""
    for start, block in _blocks(text, first_tag, name):
        values: dict[str, list[str]] = {}
        tag = ""
        for number, line in enumerate(block.split("\n"), start):
            if not line.strip():
                continue
            if (match := pattern.fullmatch(line)) and tag != "ER":
                tag = match[1]
                values.setdefault(tag, []).append(match[2].strip())
            elif match:
                raise InputError(
                    f"{name}, line {number}: A record lacks its {first_tag!r}. Add it."
                )
            elif not tag or (indents and not line[0].isspace()):
                raise InputError(f"{name}, line {number}: The line has no tag. Indent or tag it.")
            elif tag == "KW" and not line[0].isspace():  # EndNote tags only the first keyword
                values[tag].append(line.strip())
            else:
                values[tag][-1] += f" {line.strip()}"
        values.pop("ER", None)
        yield Record(f"line {start}", {k: v[0] if len(v) == 1 else v for k, v in values.items()})


def with_all_columns(records: Iterable[Record]) -> Iterator[Record]:
    """Columns are chosen for the file, so one record's lack of `OT` does not bring in `MH`."""
    records = list(records)
    blank = dict.fromkeys(name for record in records for name in record.fields)
    return (Record(place, {**blank, **fields}) for place, fields in records)
