"""The keys and values of every sequence, in blocks of tokens that sequences can share."""

from heapq import heappop, heappush
from weakref import finalize

import torch

BLOCK = 32  # Tokens. Fewer would waste less memory, and be slower to read.
GROWTH = 1.25


class Block:
    """A place in the store, which is free again once nothing refers to it."""

    def __init__(self, place: int) -> None:
        self.place = place


class Store:
    """For each layer, keys as (blocks, heads, width, tokens) and values with the last two swapped.

    So attention needs only weighted sums of rows, of the keys and then of the values.
    """

    def __init__(self, tokens: int) -> None:
        """Reserve room for `tokens`. It grows if that is too little."""
        self.layers: list[tuple[torch.Tensor, torch.Tensor]] = []
        self._room, self._used = blocks_for(tokens), 0
        self._free: list[int] = []

    def take(self, like: Block | None = None, tokens: int = 0) -> Block:
        """A block of zeros, which begins with that many tokens of `like`."""
        if not self._free:
            self._add_a_place()
        # The lowest, because a CPU's memory is not spent until it is first written.
        block = Block(heappop(self._free))
        finalize(block, heappush, self._free, block.place)
        for keys, values in self.layers:
            keys[block.place] = values[block.place] = 0
            if like:
                keys[block.place, :, :, :tokens] = keys[like.place, :, :, :tokens]
                values[block.place, :, :tokens] = values[like.place, :, :tokens]
        return block

    def write(
        self, layer: int, slots: torch.Tensor, keys: torch.Tensor, values: torch.Tensor
    ) -> None:
        """Put each token's (heads, width) in its slot, which counts tokens through all blocks."""
        if layer == len(self.layers):
            _, heads, width = keys.shape
            no_keys = keys.new_zeros(self._used, heads, width, BLOCK)
            no_values = values.new_zeros(self._used, heads, BLOCK, values.shape[2])
            self.layers.append((_with_room(no_keys, self._room), _with_room(no_values, self._room)))
        places, offsets = slots // BLOCK, slots % BLOCK
        self.layers[layer][0][places, :, :, offsets] = keys
        self.layers[layer][1][places, :, offsets] = values

    def read(self, layer: int, places: list[int]) -> tuple[torch.Tensor, torch.Tensor]:
        """These blocks' keys and values, each as (heads, tokens, width)."""
        keys, values = (part[places] for part in self.layers[layer])
        return keys.permute(1, 0, 3, 2).flatten(1, 2), values.transpose(0, 1).flatten(1, 2)

    def _add_a_place(self) -> None:
        if self._used == self._room:
            room = int(self._room * GROWTH) + 1
            for layer, (keys, values) in enumerate(self.layers):
                self.layers[layer] = _with_room(keys, room), _with_room(values, room)
            self._room = room
        heappush(self._free, self._used)
        self._used += 1


def _with_room(part: torch.Tensor, blocks: int) -> torch.Tensor:
    larger = part.new_empty(blocks, *part.shape[1:])
    larger[: len(part)] = part
    return larger


def blocks_for(tokens: int) -> int:
    """How many blocks hold this many tokens."""
    return -(-tokens // BLOCK)
