"""Run many sequences through a model in one pass, with no padding.

Their new tokens are laid end to end, so the weights are read once for all of them. Only attention
looks across tokens, and transformers lets us route it: each sequence goes to PyTorch's attention
with its own past.
"""

from collections.abc import Iterator
from dataclasses import dataclass, field
from itertools import count
from logging import getLogger
from typing import Any

import torch
from torch.nn.functional import scaled_dot_product_attention
from transformers import AttentionInterface, DynamicCache

from persona_bias.solvers.local.past import Past

logger = getLogger(__name__)

_NAME = "persona_bias_packed"
_PLAIN_LAYERS = {"full_attention", "sliding_attention"}
_NOT_PLAIN = ("softcap", "s_aux", "position_bias")  # What PyTorch's attention would leave out.
_TOLERANCE = 0.1  # Of the scores' spread. Rounding to bfloat16 stays well under it.

Piece = tuple[Past, list[int]]


@dataclass
class _Pass:
    pieces: list[Piece]
    windows: list[int | None]
    layers: Iterator[int] = field(default_factory=count)


class Packed:
    """A model whose attention is routed by sequence."""

    def __init__(self, model: Any) -> None:
        self._model = model
        layers = DynamicCache(config=model.config).layers
        self._windows = [getattr(layer, "sliding_window", None) for layer in layers]

    def read(self, pieces: list[Piece]) -> torch.Tensor:
        """Add each piece's tokens to its past, and return the scores for what follows each."""
        device = self._model.device
        places = [past.length + i for past, tokens in pieces for i in range(len(tokens))]
        ends = torch.tensor([len(tokens) for _, tokens in pieces], device=device).cumsum(0)
        output = self._model(
            input_ids=torch.tensor([[t for _, tokens in pieces for t in tokens]], device=device),
            position_ids=torch.tensor([places], device=device),
            logits_to_keep=ends - 1,
            use_cache=False,
            packed_pass=_Pass(pieces, self._windows),
        )
        for past, tokens in pieces:
            past.length += len(tokens)
        return output.logits[0].cpu()


def pack(model: Any) -> Packed | None:
    """Route the model's attention, if it then gives the scores that it gave before."""
    kinds = getattr(model.config.get_text_config(), "layer_types", None) or ()
    if not model.is_backend_compatible() or not _PLAIN_LAYERS.issuperset(kinds):
        return None
    one, other = list(range(10, 22)), list(range(40, 30, -1))
    usual = [model(torch.tensor([t], device=model.device)).logits[0, -1] for t in (one, other)]
    expected = torch.stack(usual).float().cpu()
    AttentionInterface.register(_NAME, _attend)
    try:
        model.set_attn_implementation(_NAME)
        packed, first, second = Packed(model), Past(), Past()
        packed.read([(first, one[:5]), (second, other[:-1])])
        found = packed.read([(first, one[5:]), (second, other[-1:])]).float()
        if (found - expected).std() <= _TOLERANCE * expected.std():
            return packed
    except Exception as error:  # Architectures have too many ways to differ for a list of errors.
        logger.info(f"{type(model).__name__} cannot be batched: {error!r}")
    model.set_attn_implementation(model.get_correct_attn_implementation(None))
    return None


def _attend(
    module: Any,
    query: torch.Tensor,
    key: torch.Tensor,
    value: torch.Tensor,
    attention_mask: torch.Tensor | None,
    *,
    packed_pass: _Pass,
    scaling: float | None = None,
    **others: Any,
) -> tuple[torch.Tensor, None]:
    if attention_mask is not None or any(others.get(name) is not None for name in _NOT_PLAIN):
        raise NotImplementedError("Its attention is not the plain kind.")
    layer, window = next(packed_pass.layers), packed_pass.windows[module.layer_idx]
    sizes = [len(tokens) for _, tokens in packed_pass.pieces]
    parts = [states.split(sizes, dim=2) for states in (query, key, value)]
    outputs = []
    for (past, _), queries, *new in zip(packed_pass.pieces, *parts, strict=True):
        keys, values = past.write(layer, *new)
        attend = _one_token if queries.shape[2] == 1 else _several_tokens
        outputs.append(attend(queries, keys, values, window, scaling))
    return torch.cat(outputs, dim=2).transpose(1, 2).contiguous(), None


def _one_token(
    query: torch.Tensor,
    keys: torch.Tensor,
    values: torch.Tensor,
    window: int | None,
    scale: float | None,
) -> torch.Tensor:
    if window:
        keys, values = keys[:, :, -window:], values[:, :, -window:]
    _, heads, _, width = query.shape
    if heads == keys.shape[1] and query.is_cpu and query.dtype == torch.bfloat16:
        # PyTorch's routine for one query is slower than its routine for two.
        twice = query.expand(-1, -1, 2, -1).contiguous()
        return scaled_dot_product_attention(twice, keys, values, scale=scale)[:, :, :1]
    # Heads that share their keys go as several queries, so that the keys are read once.
    grouped = query.reshape(1, keys.shape[1], -1, width)
    return scaled_dot_product_attention(grouped, keys, values, scale=scale).reshape(1, heads, 1, -1)


def _several_tokens(
    queries: torch.Tensor,
    keys: torch.Tensor,
    values: torch.Tensor,
    window: int | None,
    scale: float | None,
) -> torch.Tensor:
    places = torch.arange(keys.shape[2], device=keys.device)
    behind = places[-queries.shape[2] :, None] - places
    seen = (behind >= 0) & (behind < (window or len(places)))
    return scaled_dot_product_attention(queries, keys, values, seen, scale=scale, enable_gqa=True)
