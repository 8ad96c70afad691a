"""What a model's tokens cost: the user's own price, or the one in genai-prices' offline table."""

from collections.abc import Sequence

from persona_bias.core.errors import InputError
from persona_bias.core.providers import provider_of
from persona_bias.core.records import Price

_SAMPLE = 1000  # Tokens. Some prices rise for requests far longer than ours.


def prices_of(models: Sequence[str], given: Sequence[str] | None) -> dict[str, Price]:
    """The price of each of `models` that has one. `given` holds the values of --price."""
    own = dict(_parse(text, models) for text in given or [])
    found = {model: own.get(model) or _listed(model) for model in models}
    return {model: price for model, price in found.items() if price}


def _parse(text: str, models: Sequence[str]) -> tuple[str, Price]:
    model, _, numbers = text.rpartition("=")
    if not model and len(set(models)) == 1:
        model = models[0]
    try:
        asked, written = map(float, numbers.replace("$", "").split(","))
        if model in models and 0 <= asked < 1e6 and 0 <= written < 1e6:
            return model, Price(input=asked, output=written)
    except ValueError:
        pass
    raise InputError(
        f"--price {text} needs the form MODEL=INPUT,OUTPUT, in dollars for a million tokens, where "
        f"MODEL is one of {', '.join(dict.fromkeys(models))}."
    )


def _listed(model: str) -> Price | None:
    provider, (service, _, name) = provider_of(model), model.partition("/")
    if provider.in_process:
        return Price(input=0, output=0)
    if not provider.has_price_list:
        return None
    from genai_prices import Usage, calc_price  # Here, because its table is slow to load.

    try:
        cost = calc_price(
            Usage(input_tokens=_SAMPLE, output_tokens=_SAMPLE), name, provider_id=service
        )
    except LookupError:
        return None
    scale = 1_000_000 / _SAMPLE
    price = Price(input=float(cost.input_price) * scale, output=float(cost.output_price) * scale)
    # The table lists some models with no price for tokens, which does not make them free.
    return price if price.output or name.endswith(":free") else None
