"""Error bodies as providers send them, each with its HTTP status.

The codes and wordings are facts taken from the providers' error references, from Inspect's own
providers, and from public bug reports that quote the replies.
"""

from tests.loopback.exchange import Json
from tests.loopback.openai_errors import INVALID, envelope

Error = tuple[int, Json]


def openrouter(status: int, message: str, **metadata: object) -> Error:
    return status, {"error": {"code": status, "message": message, "metadata": metadata}}


IN_FLIGHT = openrouter(
    402,
    "This request would exceed your available credits given your current in-flight requests.",
    reason="in_flight_budget_exhausted",
)
KEY_LIMIT = openrouter(403, "Key limit exceeded")
NO_CREDITS = openrouter(402, "This request requires more credits, or fewer max_tokens.")
PREPAYMENT: Error = (
    429,
    {
        "error": {
            "code": 429,
            "status": "RESOURCE_EXHAUSTED",
            "message": "Your prepayment credits are depleted.",
        }
    },
)
NO_TEMPERATURE: Error = (
    400,
    envelope("Unsupported parameter: 'temperature' is not supported with this model.", INVALID),
)

_ALIBABA = "Output data may contain inappropriate content."
FILTERS: dict[str, Error] = {
    "alibaba": (400, envelope(_ALIBABA, "data_inspection_failed", "data_inspection_failed")),
    "alibaba through openrouter": openrouter(502, f"Upstream error from Alibaba: {_ALIBABA}"),
    "anthropic": (400, envelope("Output blocked by content filtering policy", INVALID)),
    "azure": (
        400,
        envelope(
            "The response was filtered due to the prompt triggering Azure OpenAI's content "
            "management policy.",
            INVALID,
        ),
    ),
    "deepseek": (400, envelope("Content Exists Risk", INVALID, INVALID)),
    "moonshot": (
        400,
        envelope("The request was rejected because it was considered high risk", INVALID),
    ),
    "openrouter": openrouter(
        403, "x/y requires moderation on OpenAI. Your input was flagged.", reasons=["violence"]
    ),
    "zhipu": (400, envelope("系统检测到输入或生成内容可能包含不安全或敏感内容", INVALID, "1301")),
}
