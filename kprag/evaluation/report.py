"""The result of an evaluation: a mapping of names to scores, which prints as a table."""

from collections.abc import Iterator, Mapping, Sequence
from functools import cached_property
from html import escape
from typing import Any

import numpy as np

from kprag.evaluation.bootstrap import central_interval, resampled_means
from kprag.evaluation.metrics import KINDS, MEASURES, Cutoff, measure_of

_HEADER = ("phrases", "at", "precision", "recall", "F1", "95% interval")


class Report(Mapping[str, Any]):
    """Scores under names such as `present F1@5`, then counts, then the `signature`.

    `scores[document, kind, cutoff]` is a precision and a recall, with documents in `ids` order.
    """

    def __init__(
        self,
        ids: Sequence[str],
        scores: np.ndarray,
        cutoffs: Sequence[Cutoff],
        counts: Mapping[str, int],
        signature: str,
    ) -> None:
        self.ids, self.scores, self.cutoffs = ids, scores, cutoffs
        self.counts, self.signature = counts, signature
        self._places = {
            f"{kind} {measure}@{cutoff}": (row, column, measure)
            for row, kind in enumerate(KINDS)
            for column, cutoff in enumerate(cutoffs)
            for measure in MEASURES
        }
        means = scores.mean(axis=0)
        self._entries: dict[str, Any] = {
            **{name: float(self._pick(means, name)) for name in self._places},
            **counts,
            "signature": signature,
        }

    def __getitem__(self, name: str) -> Any:
        if name not in self._entries:
            raise self._no_such_score(name)
        return self._entries[name]

    def __iter__(self) -> Iterator[str]:
        return iter(self._entries)

    def __len__(self) -> int:
        return len(self._entries)

    def to_dict(self) -> dict[str, Any]:
        return dict(self._entries)

    def interval(self, name: str) -> tuple[float, float]:
        """A score's 95% bootstrap interval over documents, the same on every run."""
        return central_interval(self.resamples(name))

    def resamples(self, name: str) -> np.ndarray:
        """A score on each bootstrap resample of the documents."""
        return self._pick(self._resampled_means, name)

    @cached_property
    def _resampled_means(self) -> np.ndarray:
        return resampled_means(self.scores)

    def _pick(self, means: np.ndarray, name: str) -> np.ndarray:
        if name not in self._places:
            raise self._no_such_score(name)
        row, column, measure = self._places[name]
        return measure_of(means[..., row, column, :], measure)

    def _no_such_score(self, name: str) -> KeyError:
        return KeyError(
            f"No score is named {name!r}. Write it like 'all F1@M', from {'|'.join(KINDS)}, "
            f"{'|'.join(MEASURES)} and {'|'.join(map(str, self.cutoffs))}."
        )

    def __repr__(self) -> str:
        layout = "{:<8} {:<4} {:>9} {:>7} {:>6}  {}"
        lines = [layout.format(*row) for row in (_HEADER, *self._rows())]
        return "\n".join([*lines, "", *self._footer()])

    def _repr_html_(self) -> str:
        def line(tag: str, cells: Sequence[str]) -> str:
            return f"<tr>{''.join(f'<{tag}>{cell}</{tag}>' for cell in cells)}</tr>"

        body = "".join(line("td", row) for row in self._rows())
        footer = "<br>".join(map(escape, self._footer()))
        return f"<table>{line('th', _HEADER)}{body}</table><p>{footer}</p>"

    def _rows(self) -> Iterator[tuple[str, ...]]:
        for kind in KINDS:
            for column, cutoff in enumerate(self.cutoffs):
                values = (f"{self[f'{kind} {measure}@{cutoff}']:.3f}" for measure in MEASURES)
                low, high = self.interval(f"{kind} F1@{cutoff}")
                yield "" if column else kind, f"@{cutoff}", *values, f"{low:.3f}-{high:.3f}"

    def _footer(self) -> tuple[str, str]:
        counts = (f"{name}: {count:,}" for name, count in self.counts.items() if count)
        return "; ".join(counts), self.signature
