"""The tokens that a model has read, for an answer and for its prompt."""

from bisect import bisect, insort
from random import Random

from persona_bias.solvers.local.store import BLOCK, Block, Store, blocks_for


class Past:
    """The blocks that hold one sequence's keys and values."""

    def __init__(self) -> None:
        self.length = 0
        self._blocks: list[Block] = []
        self._is_borrowed = False

    @property
    def places(self) -> list[int]:
        """Where its blocks are in the store."""
        return [block.place for block in self._blocks]

    def start(self, length: int) -> "Past":
        """The first `length` tokens. Full blocks stay shared, and the last is copied when used."""
        other = Past()
        other.length, other._blocks = length, self._blocks[: blocks_for(length)]
        other._is_borrowed = True
        return other

    def make_room(self, store: Store, count: int) -> list[int]:
        """The store's slots for `count` more tokens."""
        if self._is_borrowed and self.length % BLOCK:
            self._blocks[-1] = store.take(self._blocks[-1], self.length % BLOCK)
        self._is_borrowed = False
        end = self.length + count
        while len(self._blocks) < blocks_for(end):
            self._blocks.append(store.take())
        return [self._blocks[i // BLOCK].place * BLOCK + i % BLOCK for i in range(self.length, end)]


def room_for(tokens: int) -> int:
    """The most memory that a sequence takes, as a number of tokens."""
    return blocks_for(tokens) * BLOCK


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
