"""Every use of Inspect that its public API does not offer.

tests/core/test_inspect_internals.py has a test for each, which fails if Inspect changes it.
"""

from inspect_ai.model import StreamTextEvent
from inspect_ai.model._stream import model_stream_requested, report_model_stream_delta


async def stream_text(text: str) -> None:
    """From inside a provider, pass new text to the caller's `on_stream`, if there is one."""
    if model_stream_requested():
        await report_model_stream_delta(StreamTextEvent(text=text))
