"""Run many sequences through a model in one pass, with no padding.

Their new tokens are laid end to end, so the weights are read once for all of them. Only attention
looks across tokens, and transformers lets us route it: each sequence sees only its own past.
"""

from logging import getLogger
from typing import Any

import torch
from transformers import AttentionInterface, DynamicCache

from persona_bias.solvers.local.attention import Pass, Piece, attend
from persona_bias.solvers.local.past import Past
from persona_bias.solvers.local.store import Store

logger = getLogger(__name__)

_NAME = "persona_bias_packed"
_PLAIN_LAYERS = {"full_attention", "sliding_attention"}
_TOLERANCE = 0.1  # Of the scores' spread. Rounding to bfloat16 stays well under it.


class Packed:
    """A model whose attention is routed by sequence."""

    def __init__(self, model: Any, tokens: int) -> None:
        self._model, self._store = model, Store(tokens)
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
            packed_pass=Pass(self._store, pieces, self._windows, device),
        )
        for past, tokens in pieces:
            past.length += len(tokens)
        return output.logits[0].cpu()


def pack(model: Any, tokens: int) -> Packed | None:
    """Route the model's attention, if it then gives the scores that it gave before."""
    kinds = getattr(model.config.get_text_config(), "layer_types", None) or ()
    if not model.is_backend_compatible() or not _PLAIN_LAYERS.issuperset(kinds):
        return None
    one, other = list(range(10, 22)), list(range(40, 30, -1))
    usual = [model(torch.tensor([t], device=model.device)).logits[0, -1] for t in (one, other)]
    expected = torch.stack(usual).float().cpu()
    AttentionInterface.register(_NAME, attend)
    try:
        model.set_attn_implementation(_NAME)
        packed, first, second = Packed(model, tokens), Past(), Past()
        packed.read([(first, one[:5]), (second, other[:-1])])
        found = packed.read([(first, one[5:]), (second, other[-1:])]).float()
        if (found - expected).std() <= _TOLERANCE * expected.std():
            return packed
    except Exception as error:  # Architectures have too many ways to differ for a list of errors.
        logger.info(f"{type(model).__name__} cannot be batched: {error!r}")
    model.set_attn_implementation(model.get_correct_attn_implementation(None))
    return None
