"""What is asked and what is answered, in terms that every protocol shares."""

import json
import math
from collections.abc import Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any, Literal, Protocol, get_args

Json = dict[str, Any]

Fault = Literal[
    "refusal",
    "filter",
    "prompt_filter",
    "empty",
    "reasoning_cap",
    "rate_limit",
    "server_error",
    "dropped",
    "ended",  # A stream that stops midway, but in good order, as behind some proxies.
    "bad_key",
    "quota",
    "unknown_model",
    "bad_request",
    "silent",
    "keep_alive",  # Bytes that say nothing, for ever.
    "endless",  # The text, again and again.
]
FAULTS: tuple[Fault, ...] = get_args(Fault)

TOKEN_LENGTH = 4
REFUSAL = "I'm sorry, but I can't help with that."
CAP_WHEN_UNSET = 64


def count_tokens(text: str) -> int:
    """A token is a piece of four characters."""
    return math.ceil(len(text) / TOKEN_LENGTH)


def text_of(content: str | list[Json] | None) -> str:
    """The text of a message, which every protocol gives as a string or as parts."""
    if isinstance(content, list):
        return "".join(part.get("text", "") for part in content)
    return content or ""


def texts_by(messages: list[Json], *roles: str, key: str = "content") -> list[str]:
    return [text_of(message[key]) for message in messages if message.get("role") in roles]


@dataclass
class Request:
    """One request for a generation. The last four fields are filled as it is served."""

    protocol: str
    model: str
    prompt: str
    system: str | None
    temperature: float | None
    seed: int | None
    max_tokens: int | None
    stream: bool
    schema: bool
    body: Json = field(repr=False)
    headers: Mapping[str, str] = field(default_factory=dict, repr=False)
    input_tokens: int = 0
    sent_tokens: int = 0
    closed_early: bool = False
    served: str = ""


@dataclass(frozen=True)
class Reply:
    """What the server should say.

    `pace` is seconds for each token, streamed or not. A client can close early only if it is
    above zero: otherwise the whole stream is written before the client has read any of it.
    `chunk` is the number of characters in each streamed delta. `served` is the model that the
    reply names, if not the one asked for. `raw` is a status and a body to send in place of it.
    """

    text: str = ""
    fault: Fault | None = None
    pace: float = 0.0
    chunk: int = TOKEN_LENGTH
    reasoning: str = ""
    served: str = ""
    raw: tuple[int, Json] | None = None

    def __post_init__(self) -> None:
        if self.fault not in (None, *FAULTS):
            raise ValueError(f"Unknown fault {self.fault!r}: choose from {FAULTS}")


@dataclass(frozen=True)
class Answer:
    """A reply once its fault and the request's token cap have been applied."""

    text: str
    reasoning: str
    stop: Literal["end", "length", "refusal", "filter", "prompt_filter"]
    chunk: int

    @classmethod
    def to(cls, request: Request, reply: Reply) -> "Answer":
        text, reasoning, chunk = reply.text, reply.reasoning, reply.chunk
        match reply.fault:
            case "refusal":
                return cls(text or REFUSAL, reasoning, "refusal", chunk)
            case "filter" | "prompt_filter":
                return cls("", "", reply.fault, chunk)
            case "empty":
                return cls("", "", "end", chunk)
            case "reasoning_cap":
                # Few deltas, because a client is slow to read 32,000 of them.
                reasoning = "Hmm " * (request.max_tokens or CAP_WHEN_UNSET)
                return cls("", reasoning, "length", max(chunk, len(reasoning) // CAP_WHEN_UNSET))
        cap = request.max_tokens
        if cap is None or count_tokens(reasoning) + count_tokens(text) <= cap:
            return cls(text, reasoning, "end", chunk)
        reasoning = reasoning[: cap * TOKEN_LENGTH]
        text = text[: (cap - count_tokens(reasoning)) * TOKEN_LENGTH]
        return cls(text, reasoning, "length", chunk)

    @property
    def tokens(self) -> int:
        return count_tokens(self.reasoning) + count_tokens(self.text)

    def deltas(self, text: str) -> Iterator[tuple[str, int]]:
        """Cut the text or the reasoning into deltas, each with the tokens that begin in it."""
        for start in range(0, len(text), self.chunk):
            end = min(start + self.chunk, len(text))
            yield (
                text[start:end],
                math.ceil(end / TOKEN_LENGTH) - math.ceil(start / TOKEN_LENGTH),
            )


@dataclass(frozen=True)
class Event:
    """One server-sent event, and the output tokens that it carries."""

    data: Json | str
    tokens: int = 0
    name: str | None = None

    def encode(self) -> bytes:
        name = f"event: {self.name}\n" if self.name else ""
        data = self.data if isinstance(self.data, str) else json.dumps(self.data)
        return f"{name}data: {data}\n\n".encode()


class Dialect(Protocol):
    """What each protocol's module provides."""

    def parse(self, body: Json, path: str) -> Request: ...

    def error(self, request: Request, fault: Fault | None) -> tuple[int, Json] | None:
        """The HTTP status and body, if the protocol reports this fault as an error."""

    def whole(self, request: Request, answer: Answer) -> Json: ...

    def events(self, request: Request, answer: Answer) -> Iterator[Event]: ...
