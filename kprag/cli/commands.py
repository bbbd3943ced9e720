"""The commands that predict and keep an index. Each returns its exit status, or None."""

import logging
import sys
from argparse import Namespace
from collections import Counter
from collections.abc import Generator, Iterable
from contextlib import closing, redirect_stdout
from itertools import chain
from pathlib import Path
from typing import TYPE_CHECKING

import kprag
from kprag import io
from kprag.cli import costs, options
from kprag.errors import InputError
from kprag.io.display import counted, printable
from kprag.prediction import Prediction

if TYPE_CHECKING:
    from kprag.predictor import Predictor

log = logging.getLogger("kprag")


def predict(arguments: Namespace) -> int | None:
    inputs = [*arguments.inputs, *dict(arguments.saved or ()).values()]
    inputs += filter(None, (arguments.only, arguments.ban, arguments.prompt, arguments.index))
    io.check_output(arguments.out, arguments.format, inputs)
    documents, predictor = options.documents(arguments), options.predictor(arguments)
    if arguments.dry_run:
        return costs.print_estimate(predictor.dry_run(documents), arguments)
    predictor.llm = predictor.llm and predictor.llm.pinned()  # a live input takes many calls
    errors: Counter[str] = Counter()
    notes: Counter[str] = Counter()

    def tallied(predictions: Iterable[Prediction]) -> Generator[Prediction, None, None]:
        with redirect_stdout(sys.stderr):  # Ray prints its events, which must not join the rows
            for prediction in predictions:
                errors.update(filter(None, [prediction.error]))
                notes.update(prediction.notes)
                yield prediction

    with costs.reporting_usage(predictor, arguments):
        live = "-" in arguments.inputs and not arguments.ray
        runs = io.bursts(documents) if live else [documents]
        predictions = tallied(chain.from_iterable(map(predictor.predict_many, runs)))
        with closing(predictions):
            io.write_predictions(predictions, arguments.out, arguments.format, inputs)
    for note, count in notes.most_common(3):
        log.warning("%s: %s", counted(count), note)
    if arguments.out:
        log.info("Wrote %s.", arguments.out)
    if errors:
        commonest = errors.most_common(1)[0][0]
        log.error("%s failed, as marked in the output: %s", counted(errors.total()), commonest)
    return 1 if errors else None


def fit(arguments: Namespace) -> int | None:
    from kprag.storage import check_destination

    check_destination(Path(arguments.out).expanduser())
    predictor, documents = options.predictor(arguments), options.documents(arguments)
    # Saved before any LLM is called, so that a failure there does not lose the training.
    alone = kprag.Predictor(**options.given(arguments, *options.MODELS, "ray"))
    predictor.model = alone.fit(documents).model
    if not arguments.dry_run:
        _save(predictor, arguments.out)
    return _learn_trust(predictor, arguments, arguments.out)


def trust(arguments: Namespace) -> int | None:
    if not (arguments.llm or arguments.saved or arguments.sources):
        raise InputError("There is nothing to learn about. Give --llm, --with or --sources.")
    predictor = options.predictor(arguments)
    before = predictor.model.trust
    status = _learn_trust(predictor, arguments, arguments.index)
    learnt = any(before.get(name) is not new for name, new in predictor.model.trust.items())
    if learnt:
        log.info("Saved the trust to %s.", arguments.index)
    return status if learnt or arguments.dry_run else 1


def add(arguments: Namespace) -> None:
    documents = options.documents(arguments)
    _save(options.predictor(arguments).add(documents), arguments.index)


def remove(arguments: Namespace) -> None:
    _save(options.predictor(arguments).remove(arguments.ids), arguments.index)


def info(arguments: Namespace) -> None:
    from kprag import storage

    model, _ = storage.load(folder := Path(arguments.index).expanduser())
    if storage.is_large(folder):
        storage.verify(folder)
    for name, value in model.describe().items():
        print(f"{name:<19}{printable(value)}")


def convert(arguments: Namespace) -> None:
    io.write_documents(options.documents(arguments), arguments.out, arguments.inputs)


def prompt(arguments: Namespace) -> None:
    from kprag.llm import copy_prompt, list_prompts

    if arguments.action == "copy":
        print(copy_prompt(arguments.name, arguments.file))
    elif arguments.action == "show":
        arguments.llm = arguments.llm or "openai:gpt-4o-mini"  # only to count tokens
        if (document := next(options.documents(arguments), None)) is None:
            raise InputError("The input has no document. Give a text or a file of records.")
        rendering = str(options.predictor(arguments).render(document))
        print("\n".join(map(printable, rendering.split("\n"))))
    else:
        for found in list_prompts():
            print(printable(f"{found.name:<12} {found.description}"))


def _learn_trust(predictor: "Predictor", arguments: Namespace, folder: str) -> int | None:
    if arguments.dry_run:
        return costs.print_estimate(predictor.dry_run(), arguments)
    if predictor.llm or predictor.saved or predictor.sources:
        with costs.reporting_usage(predictor, arguments):
            predictor.learn_trust().save(folder)
    return 1 if predictor.llm and predictor.llm.usage.failed else None


def _save(predictor: "Predictor", folder: str) -> None:
    predictor.save(folder)
    log.info("Saved %s to %s.", counted(len(predictor.model.index or ())), folder)
