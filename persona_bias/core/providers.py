"""All that differs between providers: how each behaves, and the words in which each fails."""

import os
import re
from collections.abc import Iterator, Mapping
from dataclasses import dataclass
from typing import Any

from inspect_ai.model import ContentText, GenerateConfig, Model, ModelName, ModelOutput

from persona_bias.core.records import Reply


@dataclass(frozen=True)
class Provider:
    """How one of Inspect's providers behaves. The defaults are those of a hosted API."""

    shares_a_machine: bool = False  # Two of its models at once would only slow each other.
    in_process: bool = False  # It has no server, no bill and no reason for a time limit.
    streams: bool = True
    says_why_it_stopped: bool = False  # In every whole reply, so one that does not broke off.
    seeds_once: bool = False  # It ignores a request's own seed.
    lowest_temperature: float = 0
    url_variable: str = ""  # Without it or a base URL, Inspect starts a server itself.
    has_price_list: bool = True  # If not, a name that is listed for another provider misleads.
    bills_closed_streams: bool = False  # In full, by its own account.
    is_ollama: bool = False  # Its own API lists, describes and pulls models.


_PROVIDERS = {
    "openai": Provider(says_why_it_stopped=True),
    "anthropic": Provider(says_why_it_stopped=True),
    "google": Provider(says_why_it_stopped=True, bills_closed_streams=True),
    "openai-api": Provider(has_price_list=False),
    "ollama": Provider(shares_a_machine=True, says_why_it_stopped=True, is_ollama=True),
    "vllm": Provider(shares_a_machine=True, says_why_it_stopped=True, url_variable="VLLM_BASE_URL"),
    "sglang": Provider(shares_a_machine=True, url_variable="SGLANG_BASE_URL"),
    "local": Provider(shares_a_machine=True, in_process=True),
    "hf": Provider(
        shares_a_machine=True,
        in_process=True,
        streams=False,
        seeds_once=True,
        lowest_temperature=0.01,
    ),
}

# A filter's wordings, under any HTTP status: OpenRouter passes Alibaba's on as a 502.
FILTERED = re.compile(
    r"content[ _-]?(filter|policy|management policy|moderation)|responsible ?ai"  # Azure, Anthropic
    r"|requires moderation|(input|output|prompt|response|content) was flagged"  # OpenRouter, OpenAI
    r"|data_?inspection_?failed|inappropriate content"  # Alibaba
    r"|content exists risk|considered high risk|(in|out)put new_sensitive"  # DeepSeek, others
    r"|(unsafe|sensitive) content|敏感内容|SensitiveContentDetected"  # Zhipu, ByteDance
    r"|violat\w+ (\w+ ){0,2}(usage|safety|content) (polic|guideline)"  # xAI, OpenAI
    r"|PROHIBITED_CONTENT|guardrail_intervened"  # Google, Bedrock
    r"|(blocked|rejected|filtered) (\w+ ){1,4}(safety|guardrail|moderation)",
    re.IGNORECASE,
)
# OpenRouter's 402 for too many requests at once, which is a rate limit by another name.
BUSY = re.compile(r"in_flight_budget_exhausted|in-flight requests")
# For errors that come with no HTTP status, in a stream or in the body of a 200.
RATE_LIMIT = re.compile(r"rate.?limit|throttl|RESOURCE_EXHAUSTED", re.IGNORECASE)
OUTAGE = re.compile(r"server.?error|internal.?error|overloaded|unavailable", re.IGNORECASE)

# Causes that no retry can mend: the HTTP statuses, and the words where the status is ambiguous.
# Google words a minute's limit like a spent quota, so only the quota's id tells them apart.
BAD_KEY = "The API key was refused"
LASTING = {
    BAD_KEY: (
        (401,),
        r"API key (not valid|expired)|API_KEY_INVALID|Invalid API Key format"
        r"|AccessDeniedException|Unable to locate credentials",
    ),
    "The quota or credit is spent": (
        (402,),
        r"insufficient_quota|credit balance|credits are depleted|PerDay|usage limit"
        r"|spend(ing)? (cap|limit)|(Key|[Bb]udget) limit exceeded",
    ),
    "The model was not found": ((404,), r"model_not_found|is not a valid model ID"),
    "The model takes no temperature. Leave it out with `--temperature none` "
    "(`-T temperature=none` for `inspect eval`)": (
        (),
        r"(?i)(unsupported|not support|deprecated)[^.]{0,40}temperature"
        r"|temperature[^.]{0,40}(not support|unsupported|deprecated|no longer)",
    ),
}

# Reasons to stop that Inspect reads as `unknown`.
_BROKE_OFF = {"abort", "error", "network_error", "insufficient_system_resource"}
_FILTER_STOPS = {"sensitive", "content_filtered", "guardrail_intervened"}

_EMPTY = ("", "(no content)")  # The second is Inspect's stand-in for an empty reply from Gemini.

# Inspect's name for a setting -> its names in providers' requests, in lower case without "_".
SETTING_NAMES = {
    "temperature": ["temperature"],
    "top_p": ["topp"],
    "top_k": ["topk"],
    "seed": ["seed", "randomseed"],
    "max_tokens": ["maxtokens", "maxcompletiontokens", "maxoutputtokens", "maxnewtokens"],
    "frequency_penalty": ["frequencypenalty"],
    "presence_penalty": ["presencepenalty"],
    "reasoning_effort": [
        "reasoningeffort",
        "effort",
        "thinkinglevel",
        "thinkingbudget",
        "thinking",
    ],
    "reasoning_tokens": ["budgettokens", "thinkingbudget"],
}


def provider_of(model: Model | str) -> Provider:
    """How the provider of this model behaves."""
    name = model.partition("/")[0] if isinstance(model, str) else ModelName(model).api
    return _PROVIDERS.get(name, Provider())


def adapt(model: Model, settings: GenerateConfig) -> GenerateConfig:
    """Make good what Inspect does not pass on to this provider. Returns settings to add."""
    if not provider_of(model).is_ollama:
        return GenerateConfig()
    if model.api.api_key == "ollama" and (key := os.environ.get("OLLAMA_API_KEY")):
        model.api.api_key = key
        model.api.initialize()
    if settings.reasoning_effort != "none":
        return GenerateConfig()
    return GenerateConfig(
        extra_body={"reasoning": {"effort": "none"}} | (settings.extra_body or {})
    )


def reply_of(output: ModelOutput) -> Reply:
    """A model's output, in terms that are the same for every provider."""
    if not output.choices:
        why = output.error or "No reply came within the sample's limits."
        return Reply(text="", ending="failed", error=why)
    text = "" if output.completion.strip() in _EMPTY else output.completion
    parts = output.message.content_list
    if output.stop_reason == "content_filter" or any(
        isinstance(part, ContentText) and part.refusal for part in parts
    ):
        return Reply(text=text, ending="filtered")
    if output.stop_reason in ("max_tokens", "model_length"):
        return Reply(text=text, ending="cut_off")
    return (
        Reply(text=text) if text else Reply(text="", ending="failed", error="The reply was empty.")
    )


def broke_off(model: Model, output: ModelOutput, request: Any, response: Any) -> bool:
    """Whether a reply ended midway, although it came with no error."""
    reason = _raw_reason(response)
    if reason:
        return reason in _BROKE_OFF
    # Inspect takes Gemini's silence for a normal stop.
    silent = bool(response and response.get("candidates")) or output.stop_reason == "unknown"
    return silent and (provider_of(model).says_why_it_stopped or bool(request.get("stream")))


def stopped_by_a_filter(response: Any) -> bool:
    """Whether a reply's own reason to stop is a filter that Inspect does not know."""
    return _raw_reason(response) in _FILTER_STOPS


def sent_as_chunks(response: Any) -> bool:
    """Whether a chat completion's content is a list, as Mistral's reasoning models send it."""
    return isinstance((first_choice(response).get("message") or {}).get("content"), list)


def settings_in(request: Mapping[str, Any]) -> dict[str, Any]:
    """The settings that a raw request holds, under Inspect's names."""
    fields = dict(_fields(request))
    return {
        setting: fields[name]
        for setting, names in SETTING_NAMES.items()
        for name in reversed(names)
        if fields.get(name) is not None
    }


def _fields(request: Mapping[str, Any]) -> Iterator[tuple[str, Any]]:
    for name, value in request.items():
        yield name.replace("_", "").lower(), value
        if isinstance(value, dict):
            yield from _fields(value)


def first_choice(response: Any) -> dict[str, Any]:
    """The first choice of a raw response, which Gemini calls a candidate."""
    choices = response and (response.get("choices") or response.get("candidates"))
    return choices[0] if choices else {}


def _raw_reason(response: Any) -> str:
    choice = first_choice(response)
    return choice.get("finish_reason") or choice.get("finishReason") or ""
