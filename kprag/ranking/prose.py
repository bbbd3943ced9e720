"""What to do with a text that is no research abstract, when no collection shows a style.

The networks learnt from authors' keywords, which are names of research topics. News, manuals and
reports have few of those, and their readers pick descriptive noun phrases. So the longer and the
less familiar a text is, the more the extractor's other heads take over. The constants were chosen
on validation documents.
"""

import numpy as np

from kprag.arrays import sigmoid
from kprag.extractor.extractor import familiarity, head_logits
from kprag.source import Query

COLUMNS = 2
_MOST = 0.75  # the largest share that the reader's view can have
_FADING = 20  # indexed documents that halve it


def readers_view(query: Query, candidates: int) -> np.ndarray:
    """Per candidate, the extractor's first: this view's share of the logit, and its own logit."""
    view = np.zeros((candidates, COLUMNS))
    extracted = query.proposals["extractor"]
    if extracted.keys and extracted.evidence is not None:
        length = np.log(np.clip(len(query.text), 100, 600) / 300)
        unusual = sigmoid(np.array(6 * (0.75 - familiarity(extracted.evidence)) + 2.5 * length))
        heads = head_logits(extracted.evidence)
        whole = 0.25 * np.log(sigmoid(heads["noun phrase"]))
        specific = 0.9 * np.array([" " in key for key in extracted.keys])
        view[: len(specific), 0] = _MOST * unusual / (1 + (len(query.neighbours) / _FADING) ** 2)
        view[: len(specific), 1] = heads["summary phrase"] + whole + specific - 1.0
    return view
