"""A pipeline or an encoder on the workers of a Ray cluster."""

import logging
import os
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import replace
from itertools import islice
from typing import Any

import numpy as np

from kprag.document import Document
from kprag.errors import ClusterError, KpragError
from kprag.extras import require
from kprag.io import as_documents
from kprag.llm import Usage
from kprag.pipeline import Pipeline
from kprag.prediction import Prediction
from kprag.progress import progress
from kprag.retrieval.encoder import load_encoder
from kprag.threads import chunks

_ENCODED = 256  # documents per task
_resident: dict[str, Pipeline] = {}  # on a worker: the latest pipeline, by its id in Ray's store


class Cluster:
    """The one in use, or the one at RAY_ADDRESS, or else a new one on this machine."""

    def __init__(self, device: str | None) -> None:
        self._ray, self._device = _connect(), device or "cpu"
        self._needs = {"num_gpus": 1} if device == "cuda" else {"num_cpus": 1}
        kind = "GPU" if device == "cuda" else "CPU"
        self.workers = int(self._ray.cluster_resources().get(kind, 0))
        if not self.workers:
            raise ClusterError(f"The Ray cluster has no {kind} to work on. Add a worker to it.")

    def encode(self, texts: Sequence[str], encoder: str) -> np.ndarray:
        parts = progress(list(chunks(texts, _ENCODED)), "Encoding")
        return np.vstack(list(self._map(_encode, parts, 2 * self.workers, encoder, self._device)))

    def predict(self, pipeline: Pipeline, documents: Iterable[Document]) -> Iterator[Prediction]:
        shared, at_once = self._share(pipeline)
        for predictions, usage in self._map(_predict, pipeline.batches(documents), at_once, shared):
            if pipeline.llm:
                pipeline.llm.usage.add(usage)
            yield from predictions

    def map(self, pipeline: Pipeline, dataset: Any) -> Any:
        shared, at_once = self._share(pipeline)
        return dataset.map_batches(
            _predict_table,
            fn_args=[shared],
            batch_format="pyarrow",
            batch_size=None,
            compute=self._ray.data.TaskPoolStrategy(size=at_once),
            **self._needs,
        )

    def _share(self, pipeline: Pipeline) -> tuple[list[Any], int]:
        """The pipeline in Ray's store, and how many tasks may be under way at once.

        Each of those gets an equal part of an LLM's concurrency. The list keeps Ray from
        unpacking the pipeline for every task.
        """
        pipeline.trusts()  # so that any warning is given here, and once
        if index := pipeline.model.index:
            model = replace(pipeline.model, index=replace(index, device=self._device))
            pipeline = replace(pipeline, model=model)
        at_once = 2 * self.workers
        if llm := pipeline.llm:
            at_once = min(self.workers, llm.concurrency)
            if llm.in_process and self._device == "cpu":  # one copy of its weights per machine
                cores = [
                    node["Resources"].get("CPU") for node in self._ray.nodes() if node["Alive"]
                ]
                at_once, self._needs = sum(map(bool, cores)), {"num_cpus": min(filter(None, cores))}
            part = llm.for_worker(max(1, llm.concurrency // at_once), self._device)
            pipeline = replace(pipeline, others=[part if s is llm else s for s in pipeline.others])
        return [self._ray.put(pipeline)], at_once

    def _map(
        self, function: Callable[..., Any], items: Iterable[Any], at_once: int, *arguments: Any
    ) -> Iterator[Any]:
        """In order, and in constant memory. Ray runs a dead worker's task again."""
        ray = self._ray
        task = ray.remote(**self._needs)(function)
        jobs = (task.remote(item, *arguments) for item in items)
        running = deque(islice(jobs, at_once))
        try:
            while running:
                result = ray.get(running.popleft())
                running.extend(islice(jobs, 1))
                yield result
        except ray.exceptions.RayError as error:
            if isinstance(cause := getattr(error, "cause", None), KpragError):
                raise cause from None
            raise ClusterError(
                f"A Ray task failed ({(cause or error)!r:.200}). "
                "Check that every machine has this release of kprag, and enough memory."
            ) from error
        finally:
            for job in running if ray.is_initialized() else ():
                ray.cancel(job)


def _connect() -> Any:
    address = os.environ.get("RAY_ADDRESS")
    if not address and "ray" not in sys.modules:  # Ray reads this once, at import
        os.environ.setdefault("RAY_AUTH_MODE", "token")
    ray = require("ray")
    if ray.is_initialized():
        return ray
    if not address and "RAY_AUTH_MODE" not in os.environ:
        raise ClusterError(
            "Ray would run code for anyone on the network. Set RAY_AUTH_MODE=token before "
            "importing it, or call ray.init() yourself."
        )
    from unittest.mock import patch

    logging.getLogger("kprag").info("Starting Ray, which repays its start on thousands of texts.")
    quiet = {"include_dashboard": False, "logging_level": logging.ERROR, "log_to_driver": False}
    try:
        # Even with no dashboard and no usage reports, that server asks the clouds' metadata hosts.
        with patch("ray._private.node.Node.start_api_server"):
            ray.init(address or "local", **quiet)
    except (OSError, ValueError, ray.exceptions.RayError) as error:
        raise ClusterError(f"Cannot reach Ray ({error}). Check RAY_ADDRESS.") from error
    return ray


def _encode(texts: Sequence[str], encoder: str, device: str | None) -> np.ndarray:
    return load_encoder(encoder, device).encode_collection(texts)


def _pipeline(shared: list[Any]) -> Pipeline:
    import ray

    if (key := shared[0].hex()) not in _resident:
        _resident.clear()
        _resident[key] = ray.get(shared[0])
    return _resident[key]


def _predict(documents: list[Document], shared: list[Any]) -> tuple[list[Prediction], Usage]:
    pipeline = _pipeline(shared)
    predictions = pipeline.predict(documents)
    return predictions, pipeline.llm.usage.take() if pipeline.llm else Usage()


def _predict_table(records: Any, shared: list[Any]) -> Any:
    from kprag.io.arrow import to_arrow

    return to_arrow(_pipeline(shared).stream(as_documents(records.to_pylist())))
