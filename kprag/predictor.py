"""The public face: options in, stages wired, predictions out."""

import logging
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, Self

from kprag import baselines, storage
from kprag.calibration import calibrate, questions
from kprag.cluster import Cluster
from kprag.devices import choose_device
from kprag.document import Document
from kprag.errors import IndexFormatError, InputError
from kprag.io import as_document, as_documents
from kprag.io.display import counted
from kprag.io.terms import Terms, as_groups
from kprag.llm import LLM, Estimate, Rendering
from kprag.model import Model
from kprag.options import check_choice, check_count
from kprag.pipeline import Pipeline
from kprag.prediction import Prediction
from kprag.ranking.selection import MODES
from kprag.ranking.vocabulary import Vocabulary, is_collection
from kprag.retrieval import Index
from kprag.retrieval.encoder import default_encoder
from kprag.retrieval.intake import labelled
from kprag.saved import SavedPredictions
from kprag.source import Source
from kprag.storage.displaced import displaced, setting_aside, stored_in
from kprag.text import get_language

log = logging.getLogger("kprag")

SHOTS = 5


class Predictor:
    """Predicts keyphrases, out of the box or in the style of a labelled collection.

    Args:
        llm: `openai:MODEL`, `ollama:MODEL`, `hf:MODEL`, a LangChain chat model, or a
            `kprag.llm.LLM` for finer control. None calls no LLM.
        base_url: an OpenAI-compatible server.
        prompt: a prompt's name or file.
        shots: labelled examples per prompt; 5 with an index, else 0.
        examples: `nearest`, or `random` as a control.
        saved: other systems' predictions to merge, as `{name: file or rows}`.
        sources: what to merge, by name or as `Source` objects; by default all that is there.
        select: `best` cuts one list; `split` cuts present and absent phrases apart.
        top: give this many phrases, not the number that is expected to score best.
        only: allow only the index's terms (`"collection"`), or those of a file, a list, or a
            dict from preferred terms to their synonyms.
        ban: phrases never to give; a file or a list.
        seeds: words that describe the domain to lean toward; a file or a list.
        explain: give each phrase a `reason`.
        language: English by default. An index remembers its own.
        encoder: a sentence-transformers model for `fit`, in place of MiniLM.
        device: `cpu`, `cuda`, `cuda:1` or `mps`; by default a GPU when there is one.
        ray: run `predict_many`, and `fit`'s encoding, on Ray's workers: their CPUs,
            unless the device is `cuda`.
    """

    def __init__(
        self,
        llm: Any = None,
        *,
        base_url: str | None = None,
        prompt: str | os.PathLike[str] | None = None,
        shots: int | None = None,
        examples: str = "nearest",
        saved: Mapping[str, Any] | None = None,
        sources: str | Sequence[str | Source] | None = None,
        select: str = "best",
        top: int | None = None,
        only: Terms | None = None,
        ban: Terms | None = None,
        seeds: Terms | None = None,
        explain: bool = False,
        language: str | None = None,
        encoder: str | None = None,
        device: str | None = None,
        ray: bool = False,
    ) -> None:
        check_choice("select", select, MODES)
        check_choice("examples", examples, ("nearest", "random"))
        check_count("shots", shots, 0)
        check_count("top", top, 1)
        if ray:
            check_choice("With Ray, device", device := device or "cpu", ("cpu", "cuda"))
        elif device:
            choose_device(device)
        self.llm = _as_llm(llm, base_url, prompt, device)
        self.saved = [SavedPredictions(name, rows) for name, rows in (saved or {}).items()]
        self.shots, self.examples, self.sources = shots, examples, sources
        self.select, self.top, self.explain = select, top, explain
        self.only = only if only is None or is_collection(only) else as_groups(only)
        self.ban, self.seeds = as_groups(ban), as_groups(seeds)
        self.encoder, self.device, self.ray = encoder, device, ray
        self.model = Model.shipped(language or "en")
        self._origin: tuple[Path, str] | None = None
        self._displaced: list[Document] = []  # by `add`, since the last save
        self._wired: tuple[list[Any], Pipeline] | None = None

    def __repr__(self) -> str:
        facts = self.model.describe() if self.model.index else {"index": "none"}
        return "\n  ".join(["Predictor", *(f"{name}: {value}" for name, value in facts.items())])

    def predict(self, document: str | Mapping[str, Any] | Document) -> Prediction:
        return self._pipeline().predict([as_document(document)])[0]

    def predict_many(self, documents: Iterable[Any]) -> Iterator[Prediction]:
        """Lazily and in order, holding one batch at a time."""
        pipeline = self._pipeline()
        if self.ray:
            return self._cluster().predict(pipeline, as_documents(documents))
        return pipeline.stream(as_documents(documents))

    def predict_dataset(self, dataset: Any) -> Any:
        """A Ray Dataset of records to a lazy one of predictions. No row passes this machine."""
        return self._cluster().map(self._pipeline(), dataset)

    def fit(self, documents: Iterable[Any]) -> Self:
        """Index labelled documents, adapt to their style, and learn trust in the other sources."""
        from kprag.adaptation import adapt

        language = self.model.language
        kept = labelled(as_documents(documents), language)
        log.info("Indexing and learning from %s labelled documents.", f"{len(kept):,}")
        encoder = self._encoder
        vectors = self._cluster().encode([d.text for d in kept], encoder) if self.ray else None
        index = Index.build(kept, language.code, encoder, vectors, self.device)
        self.model, self._origin = adapt(Model.shipped(language.code), index), None
        log.info("Expected accuracy: %s.", self.model.estimate or "too few documents to measure")
        return self.learn_trust()

    def learn_trust(self) -> Self:
        """Learn how far to trust the LLM and the saved predictions, on the index's documents."""
        self._index()
        self.model = calibrate(self._pipeline())
        return self

    def add(self, documents: Iterable[Any]) -> Self:
        """Index more labelled documents, replacing those with the same ids, without training."""
        added = labelled(as_documents(documents), self.model.language)
        ids = {document.id for document in added}
        old = [document for document in self._index() if document.id in ids]
        self.model = self.model.with_index(self._index().updated(added, ids))
        self._displaced += displaced(old, added, self.model.language)
        log.info("Added %s, and replaced %d with the same ids.", counted(len(added)), len(old))
        return self

    def remove(self, ids: str | Iterable[str]) -> Self:
        unwanted = {ids} if isinstance(ids, str) else set(map(str, ids))
        if unknown := unwanted - {document.id for document in self._index()}:
            raise InputError(f"The index has no document {min(unknown)!r}. Check the id.")
        self.model = self.model.with_index(self._index().updated([], unwanted))
        return self

    def save(self, folder: str | os.PathLike[str]) -> None:
        """Records that this drops, other than by `remove`, are kept in a file beside the folder."""
        index, path = self._index(), Path(folder).expanduser()
        storage.check_destination(path)
        loaded = self._origin[1] if self._origin and self._origin[0] == path.resolve() else None
        if self._origin and not loaded and storage.is_large(self._origin[0]):
            storage.verify(self._origin[0])  # or damage would hide under the copy's new checksum
        if loaded:
            lost = self._displaced
        else:
            stored = stored_in(path)
            lost = displaced(stored, index, self.model.language) if stored else []
        with setting_aside(lost, path):
            self._origin = path.resolve(), storage.save(self.model, path, loaded)
        self._displaced = []

    @classmethod
    def load(cls, folder: str | os.PathLike[str], **options: Any) -> Self:
        """Open an index. It stores no options, so it never turns an LLM on."""
        predictor, path = cls(**options), Path(folder).expanduser()
        predictor.model, checksum = storage.load(path, predictor.device)
        predictor._origin = path.resolve(), checksum
        index = predictor._index()
        if get_language(options.get("language") or index.language).code != index.language:
            raise InputError(f"The index in {folder} is for {index.language!r}. Drop the language.")
        # An index from someone else must not choose a model to download and run.
        if index.encoder != predictor._encoder:
            raise IndexFormatError(
                f"The index in {folder} was built with the encoder {index.encoder!r}. "
                "If you trust that model, name it with --encoder."
            )
        return predictor

    def dry_run(self, documents: Iterable[Any] | None = None) -> Estimate:
        """What `predict_many` would send to the LLM or, with no documents, `learn_trust`."""
        self._llm()
        pipeline = self._pipeline()
        if not (llm := pipeline.llm):
            return Estimate()
        if documents is None:
            self._index()
            return llm.estimate([query for query, _ in questions(pipeline, llm)])
        pipeline.trusts()  # a run would warn of default trust, so say it before one is paid for
        batches = map(pipeline.prepare, pipeline.batches(as_documents(documents)))
        asked = ([query for query, _ in batch if query.text.has_words] for batch in batches)
        return sum(map(llm.estimate, asked), Estimate())

    def render(self, document: str | Mapping[str, Any] | Document) -> Rendering:
        """Exactly what the LLM would be sent for a document."""
        return self._llm().render(self._pipeline().prepare([as_document(document)])[0][0])

    @property
    def _encoder(self) -> str:
        return self.encoder or default_encoder(self.model.language.code)

    def _cluster(self) -> Cluster:
        return Cluster(self.device)

    def _llm(self) -> LLM:
        if not self.llm:
            raise InputError("That needs an LLM. Name one with --llm.")
        return self.llm

    def _index(self) -> Index:
        if not self.model.index:
            raise InputError("That needs an index. Build one with fit, or load one (--index).")
        return self.model.index

    def _pipeline(self) -> Pipeline:
        """Wired again only when an option or the model has changed."""
        state = [value for name, value in vars(self).items() if not name.startswith("_")]
        if not self._wired or any(a is not b for a, b in zip(state, self._wired[0], strict=False)):
            self._wired = state, self._wire()
        return self._wired[1].pinned()

    def _wire(self) -> Pipeline:
        model = self.model
        vocabulary = Vocabulary(
            model.language, self.only, self.ban, self.seeds, self._encoder, self.device
        )
        if not model.index and (self.shots or vocabulary.only_collection):
            wanted = "Shots need" if self.shots else "Allowing only the collection's terms needs"
            raise InputError(f"{wanted} an index. Build one with fit, and give it with --index.")
        if self.shots and not self.llm:
            log.warning("No LLM is named, so the shots are not used.")
        own = {source.name for source in model.sources}
        chosen = self._sources()
        if self.seeds and len(chosen) == 1 and chosen[0].name not in (*own, "adaptkeybert"):
            log.warning("%s runs alone, so the seeds are not used.", chosen[0].name)
        return Pipeline(
            model,
            own=[source for source in chosen if source.name in own],
            others=[source for source in chosen if source.name not in own],
            shots=self.shots if self.shots is not None else SHOTS if model.index else 0,
            random_examples=self.examples == "random",
            vocabulary=vocabulary,
            mode=self.select,
            top=self.top,
            explain=self.explain,
        )

    def _sources(self) -> list[Source]:
        known = [*self.model.sources, *filter(None, [self.llm]), *self.saved]
        by_name = {source.name: source for source in known}
        wanted = self.sources.split(",") if isinstance(self.sources, str) else self.sources or known
        chosen = {}
        for item in wanted:
            source = self._named(item.strip(), by_name) if isinstance(item, str) else item
            chosen[source.name] = source
        return list(chosen.values())

    def _named(self, name: str, known: Mapping[str, Source]) -> Source:
        seeds = [seed for group in self.seeds for seed in group]
        if source := known.get(name) or baselines.load(name, self._encoder, self.device, seeds):
            return source
        raise InputError(
            f"There is no source {name!r} here. Choose from "
            f"{', '.join([*known, *baselines.names()])}; "
            "neighbours needs --index, and llm needs --llm."
        )


def _as_llm(llm: Any, base_url: str | None, prompt: Any, device: str | None) -> LLM | None:
    if llm is None and (base_url or prompt):
        log.warning("No LLM is named, so the prompt and the base URL are not used.")
    if isinstance(llm, LLM) and (base_url or prompt):
        raise InputError("An LLM object has its own prompt and base URL. Give them to LLM(...).")
    if llm is None or isinstance(llm, LLM):
        return llm
    return LLM(llm, prompt=prompt or "default", base_url=base_url, device=device)
