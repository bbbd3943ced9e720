"""A fitted model to named arrays and back. See docs/index-format.md."""

import json
import logging
from dataclasses import asdict, fields, replace
from functools import reduce
from typing import Any

import numpy as np

from kprag.document import Document
from kprag.extractor import Extractor
from kprag.model import Estimate, Model
from kprag.ranking.habits import SIGNS, TRAITS
from kprag.ranking.reranker import Ranking
from kprag.ranking.trust import SURPRISES, Trust
from kprag.retrieval import Index
from kprag.retrieval.encoder import ENGLISH
from kprag.retrieval.ragged import Ragged
from kprag.retrieval.statistics import Statistics
from kprag.storage.arrayfile import Arrays

log = logging.getLogger("kprag")

FORMAT = 3


def pack(model: Model) -> Arrays:
    index = model.index
    assert index
    settings = {
        "language": index.language,
        "encoder": index.encoder,
        "nests": model.nests,
        "estimate": model.estimate and asdict(model.estimate),
        "trust": {name: [part.tolist() for part in trust] for name, trust in model.trust.items()},
        "held_out": [
            [fingerprint, ranking.keys, ranking.scores.tolist(), ranking.present.tolist()]
            for fingerprint, ranking in model.held_out.items()
        ],
    }
    parts: dict[str, Any] = {
        "settings": np.frombuffer(json.dumps(settings).encode(), np.uint8),
        "records": index.records,
        "vectors": index.vectors,
        "partitioned": index.partitioned,
        "centroids": index.centroids,
        "statistics": index.statistics,
    }
    if model.adapted:
        parts |= {"extractor": model.extractor.to_arrays(), "reranker": model.reranker}
    return _flatten(parts)


def unpack(arrays: Arrays, format: int, device: str | None) -> Model:
    parts = _nest(arrays)
    settings = json.loads(parts["settings"].tobytes())
    read = _index if format > 1 else _rebuilt_index
    index = read(parts, settings["language"], settings["encoder"], device)
    model = Model.shipped(index.language)
    if "extractor" in parts:
        extractor = Extractor.from_arrays(parts["extractor"])
        model = replace(model, extractor=extractor, reranker=parts["reranker"], adapted=True)
    return replace(
        model,
        index=index,
        nests=settings["nests"],
        estimate=settings["estimate"] and Estimate(**settings["estimate"]),
        trust={name: _trust(stored, format) for name, stored in settings["trust"].items()},
        held_out={
            fingerprint: Ranking(keys, np.array(scores), np.array(present, bool))
            for fingerprint, keys, scores, present in settings["held_out"]
        },
    )


def _trust(stored: list[Any], format: int) -> Trust:
    """Formats 1 and 2 weigh the votes alone, and so give no weight to surprise."""
    if format > 2:
        return Trust(*map(np.array, stored))
    return Trust(np.zeros((TRAITS, SIGNS)), np.append(np.zeros(SURPRISES), stored))


def _index(parts: dict[str, Any], language: str, encoder: str, device: str | None) -> Index:
    statistics: dict[str, Any] = {
        name: Ragged(**value) if isinstance(value, dict) else value
        for name, value in parts["statistics"].items()
    }
    arrays = parts["vectors"], parts["partitioned"], parts["centroids"]
    records = Ragged(**parts["records"])
    return Index(language, encoder, records, *arrays, Statistics(**statistics), device)


def _rebuilt_index(parts: dict[str, Any], language: str, encoder: str, device: str | None) -> Index:
    """Format 1 has other statistics, and English vectors of whole texts in place of gists."""
    log.warning("Converting an index of format 1. Save it, or fit it again, to do this only once.")
    records = Ragged(**parts["records"])
    documents = [Document(*json.loads(row)) for row in records.strings(np.arange(len(records)))]
    vectors = None if encoder == ENGLISH else parts["vectors"]
    return Index.build(documents, language, encoder, vectors, device)


def _flatten(part: Any, path: str = "") -> Arrays:
    if isinstance(part, np.ndarray):
        return {path[1:]: np.ascontiguousarray(part)}
    named = (
        part if isinstance(part, dict) else {f.name: getattr(part, f.name) for f in fields(part)}
    )
    return {k: v for name in named for k, v in _flatten(named[name], f"{path}/{name}").items()}


def _nest(arrays: Arrays) -> dict[str, Any]:
    root: dict[str, Any] = {}
    for path, array in arrays.items():
        *parents, name = path.split("/")
        reduce(lambda node, parent: node.setdefault(parent, {}), parents, root)[name] = array
    return root
