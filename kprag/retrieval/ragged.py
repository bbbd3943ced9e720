"""Lists of different lengths in two flat arrays, which can be memory-mapped."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Self

import numpy as np


@dataclass(frozen=True)
class Ragged:
    values: np.ndarray
    offsets: np.ndarray

    @classmethod
    def of(cls, rows: Sequence[np.ndarray], dtype: type = np.int32) -> Self:
        return cls(np.concatenate(rows).astype(dtype), np.cumsum([0, *map(len, rows)]))

    @classmethod
    def of_strings(cls, strings: Sequence[str]) -> Self:
        rows = [string.encode(errors="surrogatepass") for string in strings]
        return cls(np.frombuffer(b"".join(rows), np.uint8), np.cumsum([0, *map(len, rows)]))

    def __len__(self) -> int:
        return len(self.offsets) - 1

    def __getitem__(self, row: int) -> np.ndarray:
        return self.values[self.offsets[row] : self.offsets[row + 1]]

    def string(self, row: int) -> str:
        return self[row].tobytes().decode(errors="surrogatepass")

    def sizes(self, rows: np.ndarray) -> np.ndarray:
        return self.offsets[rows + 1] - self.offsets[rows]

    def owners(self) -> np.ndarray:
        """The row of each value."""
        return np.repeat(np.arange(len(self)), np.diff(self.offsets))

    def gather(self, rows: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
        """The values of these rows, and for each the position of its row in `rows`."""
        sizes = self.sizes(rows)
        owners = np.repeat(np.arange(len(rows)), sizes)
        shifts = self.offsets[rows + 1] - np.cumsum(sizes)
        return self.values[np.arange(len(owners)) + shifts[owners]], owners

    def inverted(self, size: int) -> Self:
        """For each value below `size`, the rows that hold it."""
        rows = self.owners()[np.argsort(self.values, kind="stable")].astype(np.int32)
        return type(self)(rows, np.append(0, np.bincount(self.values, minlength=size).cumsum()))
