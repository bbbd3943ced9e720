"""AdaptKeyBERT: move the candidates' vectors by what is known of the domain, then rank them."""

from collections.abc import Sequence

import numpy as np

from kprag.arrays import top
from kprag.baselines.unsupervised.embeddings import closeness, embedrank
from kprag.baselines.unsupervised.reading import Reading, Scores
from kprag.errors import InputError
from kprag.retrieval.index import Neighbourhood

_RELATED = 0.8  # the cosine from which a phrase counts as one of the domain's
_PULL = 0.15
_POPULAR = 100  # domain words, when the user gives none
_SHOTS = 20
_SHARPNESS = 20.0  # of the attention, in logits per unit of cosine
_ATTENDED = 1 / 3  # the attention's share of an adapted vector


def zero_shot(reading: Reading) -> Scores:
    """A phrase that resembles a domain word is pulled toward the document."""
    if not (domain := domain_words(reading)):
        return embedrank(reading)
    phrases, document = reading.phrase_vectors, reading.document_vector
    likeness = (phrases @ reading.vectors(domain).T).max(1, keepdims=True)
    pull = _PULL * likeness * (likeness >= _RELATED)
    return closeness((1 - pull) * phrases + pull * document, document)


def few_shot(reading: Reading) -> Scores:
    """Each phrase attends to the keyphrases of the nearest labelled documents.

    The paper trains its attention to map a keyphrase to its document, and to leave other phrases
    as they are. That is built in here: attention that goes to a label gives the document's
    vector, and the rest gives the phrase's own.
    """
    from scipy.special import softmax

    near = reading.query.neighbours
    if not isinstance(near, Neighbourhood):
        raise InputError(
            "adaptkeybert-few-shot learns from labelled documents, and there is no index. "
            "Build one with fit and give it with --index, or use adaptkeybert."
        )
    phrases, document = reading.phrase_vectors, reading.document_vector
    labels = [reading.vectors(neighbour.document.keyphrases) for neighbour in near[:_SHOTS]]
    likeness = np.hstack([np.full((len(phrases), 1), _RELATED), *(phrases @ v.T for v in labels)])
    pull = _ATTENDED * (1 - softmax(_SHARPNESS * likeness, axis=1)[:, :1])
    return closeness((1 - pull) * phrases + pull * document, document)


def domain_words(reading: Reading) -> Sequence[str]:
    """The user's seeds, else the index's commonest terms, else what the text repeats."""
    if reading.seeds:
        return reading.seeds
    if isinstance(near := reading.query.neighbours, Neighbourhood):
        stats = near.collection.statistics
        uses = near.uses(np.arange(len(stats.term_hashes)))
        return [stats.spellings.string(term) for term in top(uses, _POPULAR) if uses[term]]
    counts = np.bincount(reading.candidates.mentioned)
    return [reading.candidates.phrases[row] for row in top(counts, _POPULAR) if counts[row] > 1]
