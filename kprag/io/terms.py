"""Lists of terms: one per line, with any synonyms after it."""

import csv
import re

from kprag.errors import InputError
from kprag.io.paths import PathLike, as_paths, check_exists
from kprag.io.streams import extension, open_input


def read_terms(path: PathLike) -> list[list[str]]:
    """Synonyms follow a `;`, a `|` or a tab or, in a CSV file, fill the next cells."""
    (file,) = as_paths([path])
    check_exists(file)
    if extension(file) == ".xlsx":
        raise InputError(f"{file} is a workbook. Save the list of terms as CSV or text.")
    with open_input(file) as source:
        lines = source.read_text().split("\n")
    lines = [line for line in lines if not line.startswith(("# ", "sep="))]
    commas = extension(file) == ".csv" and not any(re.search("[;\t]", line) for line in lines[:20])
    rows = csv.reader(lines, delimiter="," if commas else ";")
    groups = ([term.strip() for cell in row for term in re.split("[;|\t]", cell)] for row in rows)
    return [terms for group in groups if (terms := list(filter(None, group)))]
