"""Records that a save pushes out of an index are kept beside it: it may be their only copy."""

import logging
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager, suppress
from itertools import count
from pathlib import Path

from kprag.document import Document
from kprag.errors import IndexFormatError, KpragError
from kprag.io import write_documents
from kprag.io.display import counted
from kprag.storage.folder import load
from kprag.text import Language, Text

_KEPT = 0.8  # the least share of its words that a text keeps when it is corrected


def displaced(
    old: Iterable[Document], new: Iterable[Document], language: Language
) -> list[Document]:
    """The old records that no new one repeats or corrects, as when two exports both start at 1."""
    new = list(new)
    texts, by_id = {d.text for d in new}, {d.id: d for d in new}

    def corrects(after: Document, before: Document) -> bool:
        a, b = (set(Text.of(d, language).content[0].tolist()) for d in (before, after))
        return len(a & b) >= _KEPT * max(len(a), 1)

    gone = (document for document in old if document.text not in texts)
    return [d for d in gone if d.id not in by_id or not corrects(by_id[d.id], d)]


def stored_in(folder: Path) -> Iterable[Document]:
    with suppress(IndexFormatError):
        return load(folder)[0].index or ()
    return ()


@contextmanager
def setting_aside(documents: Sequence[Document], folder: Path) -> Iterator[None]:
    """Around a save. Not in the folder, which may be shared in the belief that they are gone."""
    if not documents:
        yield
        return
    names = (Path(f"{folder.resolve()}-replaced-{number}.jsonl") for number in count(1))
    write_documents(documents, file := next(name for name in names if not name.exists()))
    try:
        yield
    except KpragError:  # the save was refused, so the index still has them
        file.unlink()
        raise
    logging.getLogger("kprag").warning(
        "%s no longer has %s, such as %s. A copy is kept in %s.",
        *(folder, counted(len(documents)), documents[0].id, file),
    )
