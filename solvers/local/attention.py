"""Attention for one pass over many sequences, each of which sees only its own past."""

from dataclasses import dataclass
from itertools import count
from typing import Any

import torch
from torch.nn.functional import embedding_bag, scaled_dot_product_attention

from persona_bias.solvers.local.past import Past
from persona_bias.solvers.local.store import BLOCK, Store

_NOT_PLAIN = ("softcap", "s_aux", "position_bias")  # What we would leave out.

Piece = tuple[Past, list[int]]


@dataclass(frozen=True)
class _Rows:
    """The rows of the store that one new token of each sequence reads, for each of its heads."""

    hidden: torch.Tensor  # (sequences, 1, tokens): padding, and what is outside the window.
    blocks: torch.Tensor  # Of all (sequences, heads, blocks), flattened, those that are read.
    queries: torch.Tensor  # For each of those, its place in (sequences, heads), flattened.
    keys: torch.Tensor
    key_starts: torch.Tensor
    values: torch.Tensor
    value_starts: torch.Tensor


class Pass:
    """The sequences whose new tokens are laid end to end, and where each keeps its past."""

    def __init__(
        self, store: Store, pieces: list[Piece], windows: list[int | None], device: torch.device
    ) -> None:
        self._store, self._windows, self._device = store, windows, device
        self._layers = count()
        self._single: dict[int, Past] = {}  # By where its one token is in the pass.
        self._longer: list[tuple[Past, slice]] = []
        slots: list[int] = []
        for past, tokens in pieces:
            start = len(slots)
            slots += past.make_room(store, len(tokens))
            if len(tokens) == 1:
                self._single[start] = past
            else:
                self._longer.append((past, slice(start, len(slots))))
        self._slots = torch.tensor(slots, device=device)
        self._single_at = torch.tensor(list(self._single), device=device)
        self._rows: dict[tuple[int | None, ...], _Rows] = {}

    def attend(
        self, index: int, query: torch.Tensor, key: torch.Tensor, value: torch.Tensor, scale: float
    ) -> torch.Tensor:
        """The next layer's attention. The tensors are (tokens, heads, width)."""
        layer, window = next(self._layers), self._windows[index]
        self._store.write(layer, self._slots, key, value)
        output = value.new_empty(*query.shape[:2], value.shape[2])
        if self._single:
            scaled = query[self._single_at] * scale
            output[self._single_at] = self._one_token_each(layer, scaled, window)
        for past, span in self._longer:
            output[span] = self._several_tokens(layer, past, query[span], window, scale)
        return output

    def _several_tokens(
        self, layer: int, past: Past, query: torch.Tensor, window: int | None, scale: float
    ) -> torch.Tensor:
        keys, values = self._store.read(layer, past.places)
        own = past.length + torch.arange(len(query), device=self._device)
        seen = _seen(own, keys.shape[1], window)
        parts = query.transpose(0, 1)[None], keys[None], values[None]
        output = scaled_dot_product_attention(*parts, seen, scale=scale, enable_gqa=True)
        return output[0].transpose(0, 1)

    def _one_token_each(self, layer: int, query: torch.Tensor, window: int | None) -> torch.Tensor:
        """`embedding_bag` sums rows where they lie, at the pace of the memory.

        PyTorch's attention needs each past in one piece, and takes four times as long on a CPU.
        """
        keys, values = self._store.layers[layer]
        sequences, heads, width = query.shape
        kind = window, heads, keys.shape[1], width
        if kind not in self._rows:
            self._rows[kind] = self._find_rows(*kind)
        rows = self._rows[kind]
        queries = query.flatten(0, 1).index_select(0, rows.queries)
        scores = _weighted_sums(keys, rows.keys, rows.key_starts, queries).view(
            sequences, heads, -1
        )
        shares = scores.masked_fill_(rows.hidden, -torch.inf).softmax(2)
        shares = shares.view(-1, BLOCK).index_select(0, rows.blocks)
        output = _weighted_sums(values, rows.values, rows.value_starts, shares)
        return output.view(sequences, heads, -1)

    def _find_rows(self, window: int | None, heads: int, key_heads: int, width: int) -> _Rows:
        def numbers(end: int) -> torch.Tensor:
            return torch.arange(end, dtype=torch.int32, device=self._device)

        lists = [past.places for past in self._single.values()]
        most = max(map(len, lists))
        padded = [places + [0] * (most - len(places)) for places in lists]
        places = torch.tensor(padded, dtype=torch.int32, device=self._device)
        own = torch.tensor([past.length for past in self._single.values()], device=self._device)
        seen = _seen(own, most * BLOCK, window)
        is_read = seen.view(-1, 1, most, BLOCK).any(3).expand(-1, heads, -1).flatten()
        blocks = is_read.nonzero()[:, 0]
        # Several heads may share one head's keys and values.
        shelves = places[:, None] * key_heads + numbers(heads)[:, None] // (heads // key_heads)
        shelves = shelves.flatten()[blocks, None]
        before = is_read.cumsum(0, dtype=torch.int32) - is_read.int()
        return _Rows(
            hidden=~seen[:, None],
            blocks=blocks,
            queries=blocks // most,
            keys=(shelves * width + numbers(width)).flatten(),
            key_starts=before * width,
            values=(shelves * BLOCK + numbers(BLOCK)).flatten(),
            value_starts=before[::most] * BLOCK,
        )


def attend(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,
    *,
    packed_pass: Pass,
    scaling: float | None = None,
    **others: Any,
) -> tuple[torch.Tensor, None]:
    """What transformers calls in each layer, with (1, heads, tokens, width)."""
    if attention_mask is not None or any(others.get(name) is not None for name in _NOT_PLAIN):
        raise NotImplementedError("Its attention is not the plain kind.")
    query, key, value = (states[0].transpose(0, 1) for states in (query, key, value))
    scale = scaling or query.shape[2] ** -0.5
    return packed_pass.attend(module.layer_idx, query, key, value, scale)[None], None


def _seen(own: torch.Tensor, tokens: int, window: int | None) -> torch.Tensor:
    """For a token at each of the positions `own`, which of the first `tokens` it may look at."""
    behind = own[:, None] - torch.arange(tokens, device=own.device)
    return (behind >= 0) & (behind < (window or tokens))


def _weighted_sums(
    part: torch.Tensor, rows: torch.Tensor, starts: torch.Tensor, weights: torch.Tensor
) -> torch.Tensor:
    table = part.flatten(0, 2)
    return embedding_bag(rows, table, starts, mode="sum", per_sample_weights=weights.flatten())
