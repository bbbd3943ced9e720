"""Which of the given documents go into an index."""

import logging
from collections import Counter
from collections.abc import Iterable
from dataclasses import replace

from kprag.document import Document
from kprag.errors import InputError
from kprag.io.records import is_from_sheet
from kprag.text import Language, Text
from kprag.text.advice import language_notes

log = logging.getLogger("kprag")


def labelled(documents: Iterable[Document], language: Language) -> list[Document]:
    """Those with text and keyphrases. Of a record that is given twice, the later one counts."""
    in_sheet = False
    kept: dict[tuple[str, str], Document] = {}
    skipped, repeated = [], 0
    for document in documents:
        in_sheet |= is_from_sheet(document)
        if any(map(str.isalnum, document.text)) and any(map(language.key, document.keyphrases)):
            repeated += (document.id, document.text) in kept
            kept[document.id, document.text] = replace(document, fields={})
        else:
            skipped.append(document.id)
    review = "Suggestions are not labels: copy those that you accept into the keyword column."
    if not kept:
        give = "Give labelled documents, or name their column with --keyphrases-column."
        raise InputError(
            f"No document has both text and keyphrases. {review if in_sheet else give}"
        )
    if skipped:
        ids = ", ".join(skipped[:5]) + ", …" * (len(skipped) > 5)
        log.warning(
            "Left out %d with no keyphrases or no text: %s%s",
            len(skipped),
            ids,
            f". {review}" * in_sheet,
        )
    if repeated:
        log.warning("%d records came twice; the later of each was kept.", repeated)
    if shared := [id for id, count in Counter(id for id, _ in kept).items() if count > 1]:
        log.warning("Different texts share an id, such as %s. All were kept.", shared[0])
    sample = list(kept.values())[:: len(kept) // 20 + 1]
    notes = Counter(n for document in sample for n in language_notes(Text.of(document, language)))
    if notes.total() > len(sample) / 2:
        log.warning("In most of these documents: %s", notes.most_common(1)[0][0])
    return list(kept.values())
