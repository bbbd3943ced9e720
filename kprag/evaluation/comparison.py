"""Whether one system really beats another on the same documents."""

from typing import NamedTuple

import numpy as np

from kprag.errors import InputError
from kprag.evaluation.bootstrap import central_interval
from kprag.evaluation.report import Report


class Difference(NamedTuple):
    """The first system's score minus the second's, with a 95% interval and a two-sided p-value."""

    value: float
    interval: tuple[float, float]
    p_value: float

    def __str__(self) -> str:
        low, high = self.interval
        return f"{self.value:+.3f} (95% interval {low:+.3f} to {high:+.3f}, p = {self.p_value:.3f})"


def paired_difference(report_a: Report, report_b: Report, name: str) -> Difference:
    """Compare one score, such as `all F1@M`, by a paired bootstrap over documents."""
    if report_a.ids != report_b.ids:
        raise InputError("The reports cover different documents. Score both on the same gold.")
    if report_a.signature != report_b.signature:
        raise InputError(
            f"The reports were scored differently ({report_a.signature} and "
            f"{report_b.signature}). Score both with the same options."
        )
    differences = report_a.resamples(name) - report_b.resamples(name)
    differences = differences.round(12)  # so that rounding error breaks no ties
    smaller_tail = int(min(np.sum(differences <= 0), np.sum(differences >= 0)))
    p_value = min(1.0, 2 * (smaller_tail + 1) / (len(differences) + 1))
    return Difference(report_a[name] - report_b[name], central_interval(differences), p_value)
