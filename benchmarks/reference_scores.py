"""Check the chan2019 protocol against the scores that the field's standard script prints."""

import argparse
import json
import sys
from pathlib import Path

from kprag import KpragError, evaluate

TOLERANCE = 0.0005
STEMMED_SETS = {"semeval"}


def largest_gap(data: Path, row: str, expected: dict[str, float]) -> tuple[float, str]:
    """The distance to the reference, and the score's name, for one `system/set` row."""
    system, collection = row.split("/")
    report = evaluate(
        data / collection / "test.jsonl.gz",
        data / "predictions" / system / f"{collection}.jsonl.gz",
        protocol="chan2019",
        gold_stemmed=collection in STEMMED_SETS,
    )
    return max((abs(report[name] - value), name) for name, value in expected.items())


def main() -> int:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("data", type=Path, metavar="DATA_FOLDER")
    data = parser.parse_args().data
    reference = data / "reference-scores.json"
    if not reference.is_file():
        sys.exit(f"{reference} does not exist. Give the folder that holds it.")

    gaps = []
    for row, expected in json.loads(reference.read_text(encoding="utf-8")).items():
        gap, name = largest_gap(data, row, expected)
        print(f"{row:<24} {name:<13} {gap:.6f}  {'ok' if gap <= TOLERANCE else 'MISMATCH'}")
        gaps.append(gap)
    matches = sum(gap <= TOLERANCE for gap in gaps)
    print(f"{matches} of {len(gaps)} rows match within {TOLERANCE}; largest gap {max(gaps):.6f}")
    return int(matches < len(gaps))


if __name__ == "__main__":
    try:
        sys.exit(main())
    except KpragError as error:
        sys.exit(str(error))
