"""Words to rows of the network's word-piece tables."""

from collections.abc import Sequence
from functools import lru_cache

from tokenizers import Tokenizer, models, normalizers, pre_tokenizers

PIECES_PER_WORD = 4


class Vocabulary:
    def __init__(self, pieces: Sequence[str]) -> None:
        self._all = pieces
        rows = {piece: row for row, piece in enumerate(pieces)}
        self._tokenizer = Tokenizer(models.WordPiece(rows, unk_token="[UNK]"))
        self._tokenizer.normalizer = normalizers.BertNormalizer()
        self._tokenizer.pre_tokenizer = pre_tokenizers.BertPreTokenizer()
        self.pieces = lru_cache(maxsize=200_000)(self._pieces)

    def __reduce__(self) -> tuple[object, ...]:
        return Vocabulary, (self._all,)

    def _pieces(self, word: str) -> tuple[int, ...]:
        """The last piece, which tells the part of speech, then the first ones; 0 pads."""
        rows = self._tokenizer.encode(word).ids
        return (*rows[-1:], *rows[:-1], *[0] * PIECES_PER_WORD)[:PIECES_PER_WORD]
