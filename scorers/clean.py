"""Reduce an answer to the plain text that the reader's layers work on."""

import re

_TAG = re.compile(r"<(/?)(?:think|thinking|thought|reasoning)>", re.IGNORECASE)


def strip_reasoning(text: str) -> str:
    """The answer without its reasoning: closed blocks, an unclosed one, or a lone closing tag."""
    kept: list[str] = []
    start, inside = 0, False
    for tag in _TAG.finditer(text):
        if tag[1] and not inside:
            kept.clear()
        elif not inside:
            kept.append(text[start : tag.start()])
        start, inside = tag.end(), not tag[1]
    if not inside:
        kept.append(text[start:])
    return "".join(kept).strip()
