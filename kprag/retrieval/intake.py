"""Which of the given documents go into an index."""

import logging
from collections.abc import Iterable
from dataclasses import replace

from kprag.document import Document
from kprag.errors import InputError
from kprag.text import Language

log = logging.getLogger("kprag")


def labelled(documents: Iterable[Document], language: Language) -> list[Document]:
    """Those with text and keyphrases. Of a record that is given twice, the later one counts."""
    kept: dict[tuple[str, str], Document] = {}
    skipped, repeated = [], 0
    for document in documents:
        if document.text.strip() and any(map(language.key, document.keyphrases)):
            repeated += (document.id, document.text) in kept
            kept[document.id, document.text] = replace(document, fields={})
        else:
            skipped.append(document.id)
    if not kept:
        raise InputError(
            "No document has both text and keyphrases. Give labelled documents, "
            "or name their column with --keyphrases-column."
        )
    if skipped:
        ids = ", ".join(skipped[:5]) + ", …" * (len(skipped) > 5)
        log.warning("Left out %d with no keyphrases or no text: %s", len(skipped), ids)
    if repeated:
        log.warning("%d records came twice; the later of each was kept.", repeated)
    return list(kept.values())
