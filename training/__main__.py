"""Train the shipped weights, each from the ones before it. Every step is seeded."""

import argparse
from pathlib import Path

from safetensors.numpy import save_file

from kprag import shipped
from kprag.extractor import shipped_extractor
from kprag.model import Model
from training import extractor, reranker, trust

STEPS = {
    "extractor": lambda data: extractor.fit(data).to_arrays(),
    "reranker": lambda data: reranker.fit(data, shipped_extractor("en")),
    "trust": lambda data: trust.fit(data, Model.shipped("en"))._asdict(),
}

parser = argparse.ArgumentParser(prog="python -m training", description=__doc__)
parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
parser.add_argument("--start", choices=STEPS, default="extractor", help="keep the earlier weights")
arguments = parser.parse_args()
for name in list(STEPS)[list(STEPS).index(arguments.start) :]:
    print(f"Training the {name}", flush=True)
    save_file(STEPS[name](arguments.data), shipped.FOLDER / f"{name}.safetensors")
