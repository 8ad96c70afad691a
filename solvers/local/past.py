"""The keys and values of the tokens that a model has read, for an answer and for its prompt."""

from bisect import bisect, insort
from random import Random

import torch

BLOCK = 32  # Tokens by which a store grows, so that it is seldom copied and never much too large.


class Past:
    """One sequence's keys and values, for each layer, as (1, heads, tokens, width)."""

    def __init__(self) -> None:
        self.length = 0
        self._layers: list[list[torch.Tensor]] = []

    def start(self, length: int) -> "Past":
        """The first `length` tokens. They are shared until the first `write` copies them."""
        other = Past()
        other.length = length
        other._layers = [[store[:, :, :length] for store in pair] for pair in self._layers]
        return other

    def write(self, layer: int, keys: torch.Tensor, values: torch.Tensor) -> list[torch.Tensor]:
        """Put one layer's new keys and values after `length`, and return all that it has."""
        if layer == len(self._layers):
            self._layers.append([keys[:, :, :0], values[:, :, :0]])
        count = keys.shape[2]
        end = self.length + count
        pair = self._layers[layer]
        if end > pair[0].shape[2]:
            pair[:] = [self._grown(store, end) for store in pair]
        pair[0].narrow(2, self.length, count).copy_(keys)
        pair[1].narrow(2, self.length, count).copy_(values)
        return [pair[0].narrow(2, 0, end), pair[1].narrow(2, 0, end)]

    def _grown(self, store: torch.Tensor, tokens: int) -> torch.Tensor:
        _, heads, _, width = store.shape
        larger = store.new_empty(1, heads, room_for(tokens), width)
        larger[:, :, : self.length] = store[:, :, : self.length]
        return larger


def room_for(tokens: int) -> int:
    """The size of the store that holds this many tokens."""
    return -(-tokens // BLOCK) * BLOCK


class Prompts:
    """The prompts read so far, up to a number of tokens in all."""

    def __init__(self, limit: int) -> None:
        self.limit, self.held = limit, 0
        self._pasts: dict[tuple[int, ...], Past] = {}
        self._sorted: list[tuple[int, ...]] = []
        self._random = Random(0)

    def recall(self, prompt: tuple[int, ...]) -> Past:
        """As much of `prompt` as any known prompt begins with, short of its last token."""
        # In sorted order, the longest shared beginning is a neighbour's.
        place = bisect(self._sorted, prompt)
        near = self._sorted[max(place - 1, 0) : place + 1]
        length, known = max(((shared(prompt, other), other) for other in near), default=(0, ()))
        # Reading the last token is what gives the scores for the answer's first.
        return self._pasts[known].start(min(length, len(prompt) - 1)) if length else Past()

    def keep(self, prompt: tuple[int, ...], past: Past) -> None:
        """Remember a prompt that `past` has just read."""
        size = room_for(len(prompt))
        if prompt in self._pasts or size > self.limit:
            return
        while self.held + size > self.limit:
            # Jobs come round in turn, so the one unused for longest is the next to be needed.
            dropped = self._sorted.pop(self._random.randrange(len(self._sorted)))
            del self._pasts[dropped]
            self.held -= room_for(len(dropped))
        self._pasts[prompt] = past.start(len(prompt))
        insort(self._sorted, prompt)
        self.held += size


def shared(one: tuple[int, ...], other: tuple[int, ...]) -> int:
    """How many tokens two prompts have in common at their start."""
    differences = (i for i, (a, b) in enumerate(zip(one, other, strict=False)) if a != b)
    return next(differences, min(len(one), len(other)))
