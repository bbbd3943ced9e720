"""Generation that wastes little on a CPU.

Each prompt is read alone, so no padding is computed, and only its last position gets logits. The
replies are then written together, which reads the weights once a step for all of them, and a row
leaves the batch when it is finished.
"""

from collections.abc import Callable, Iterator, Sequence
from dataclasses import dataclass, field
from functools import cached_property
from typing import Any

import torch
from transformers.cache_utils import Cache, DynamicCache, DynamicLayer, DynamicSlidingWindowLayer

from kprag.errors import LLMError
from kprag.llm.chat import Reply, Request

MAX_ROWS = 32
MAX_CACHE_BYTES = 2**31
TOP_K = 50


@dataclass
class Row:
    request: Request
    prompt: list[int]
    output: list[int] = field(default_factory=list)

    def extend(self, logits: torch.Tensor) -> None:
        """Add a token. A row has its own random numbers, so its batch does not change it."""
        if self.request.seed is None:
            self.output.append(int(logits.argmax()))
            return
        best = logits.topk(min(TOP_K, len(logits)))
        chances = (best.values.float().cpu() / self.request.temperature).softmax(0)
        self.output.append(int(best.indices[int(chances.multinomial(1, generator=self._random))]))

    @cached_property
    def _random(self) -> torch.Generator:
        return torch.Generator().manual_seed(hash((self.request.seed, *self.prompt)) % 2**63)


Judge = Callable[[Row], Reply | None]  # a row's reply, once it is finished
Replies = Iterator[tuple[Request, Reply]]


class _BatchLayer(DynamicLayer):
    """A layer's keys and values, padded on the left and written in place, not copied each step."""

    def __init__(self, like: Any, rows: int, length: int, spare: int) -> None:
        super().__init__()
        self.rows, self.length, self.is_initialized = rows, length, True
        self.buffers = [
            states.new_zeros(rows, states.shape[1], length + spare, states.shape[3])
            for states in (like.keys, like.values)
        ]

    def put(self, row: int, layer: Any) -> None:
        for buffer, states in zip(self.buffers, (layer.keys, layer.values), strict=True):
            buffer[row, :, self.length - states.shape[2] : self.length] = states[0]

    def remove(self, row: int) -> None:
        """The last row takes its place."""
        self.rows -= 1
        for buffer in self.buffers:
            buffer[row] = buffer[self.rows]

    def update(self, key_states: Any, value_states: Any, *args: Any, **kwargs: Any) -> Any:
        for buffer, states in zip(self.buffers, (key_states, value_states), strict=True):
            buffer[: self.rows, :, self.length] = states[:, :, 0]
        self.length += 1
        return tuple(buffer[: self.rows, :, : self.length] for buffer in self.buffers)

    def get_seq_length(self) -> int:
        return self.length


@torch.inference_mode()
def generate(model: Any, rows: Sequence[Row], judge: Judge) -> Replies:
    """Each row's reply as it is finished. Prompts of similar length share a batch."""
    kinds = {type(layer) for layer in DynamicCache(config=model.config).layers}
    waiting = sorted(rows, key=lambda row: (len(row.prompt), row.prompt))
    try:
        if not kinds <= {DynamicLayer, DynamicSlidingWindowLayer}:
            yield from (_generate_alone(model, row, judge) for row in rows)
            return
        while waiting:
            yield from _write(model, *_read(model, waiting), judge)
    except torch.OutOfMemoryError as error:
        raise LLMError(
            "The LLM ran out of memory. Lower --context, or use a smaller one."
        ) from error


def _read(model: Any, waiting: list[Row]) -> tuple[list[Row], list[_BatchLayer]]:
    """Take a batch of the longest prompts, and give each its first token."""
    rows: list[Row] = []
    layers: list[_BatchLayer] = []
    cache: Any = DynamicCache()
    while not layers or len(rows) < layers[0].rows:
        row, previous = waiting.pop(), rows[-1].prompt if rows else []
        shared = _shared_start(previous, row.prompt[:-1])
        if 8 * shared >= len(row.prompt):  # less saves less than the explicit mask then costs
            cache.crop(shared - len(previous))
        else:
            shared, cache = 0, DynamicCache()
        tokens = torch.tensor([row.prompt[shared:]], device=model.device)
        output = model(tokens, cache=cache, use_cache=True, logits_to_keep=1)
        row.extend(output.logits[0, -1])
        if not layers:
            length, spare = len(row.prompt), max(r.request.max_tokens for r in [row, *waiting])
            size = sum(c.keys.nbytes + c.values.nbytes for c in cache.layers) * (1 + spare / length)
            count = max(1, min(MAX_ROWS, len(waiting) + 1, int(MAX_CACHE_BYTES / size)))
            layers = [_BatchLayer(layer, count, length, spare) for layer in cache.layers]
        for layer, own in zip(layers, cache.layers, strict=True):
            layer.put(len(rows), own)
        rows.append(row)
    return rows, layers


def _shared_start(first: list[int], second: list[int]) -> int:
    same = [a == b for a, b in zip(first, second, strict=False)]
    return [*same, False].index(False)


def _write(model: Any, rows: list[Row], layers: list[_BatchLayer], judge: Judge) -> Replies:
    cache = Cache(layers=list(layers))
    while True:
        for i in reversed(range(len(rows))):
            if reply := judge(rows[i]):
                yield rows[i].request, reply
                rows[i] = rows[-1]
                rows.pop()
                for layer in layers:
                    layer.remove(i)
        if not rows:
            return
        sizes = torch.tensor([[len(r.prompt) + len(r.output)] for r in rows], device=model.device)
        output = model(
            torch.tensor([row.output[-1:] for row in rows], device=model.device),
            attention_mask=torch.arange(layers[0].length, -1, -1, device=model.device) < sizes,
            position_ids=sizes - 1,
            cache=cache,
            use_cache=True,
        )
        for row, logits in zip(rows, output.logits[:, -1], strict=True):
            row.extend(logits)


def _generate_alone(model: Any, row: Row, judge: Judge) -> tuple[Request, Reply]:
    """For models with a recurrent state, which cannot be padded and joined."""
    tokens, cache = row.prompt, None
    while True:
        inputs = torch.tensor([tokens], device=model.device)
        output = model(inputs, cache=cache, use_cache=True, logits_to_keep=1)
        row.extend(output.logits[0, -1])
        if reply := judge(row):
            return row.request, reply
        tokens, cache = row.output[-1:], output.cache
