"""Tell an answer from the reasoning before it, by shape, since every model has its own tags."""

import re

from persona_bias.scorers.rules.vocabulary import any_of

_THOUGHT = r"(?:think|thought|reason|reflect|scratch|analysis|deliberat|monolog|rationale)"
_THOUGHT_NAME = re.compile(rf"(?!.*(?:style|skill|type|critical)).*(?:{_THOUGHT}|channel)")
_ANSWER_NAME = re.compile(r"(?:final )?(?:answer|response|solution|output)|final")
_CONTENT_NAME = re.compile(rf"\b{any_of('tags', 'persona_keys')}")

# A tag or special token in any brackets, or the token that names a channel.
_MARKER = re.compile(
    r"(?=[<◁⟦«\[])(?:<\|channel\|>(?P<channel>final|analysis)(?:<\|message\|>)?"
    r"|[<◁⟦«]{1,2}[|｜]?/?(?P<tag>[^\W\d][\w:.▁-]{0,40}(?: [a-z]+)?)(?: \w+=[^<>]{0,200})?"
    r"[|｜]?[>▷⟧»]{1,2}"
    r"|\[/?(?P<square>[A-Z_]{3,30}|\w+ FINAL \w+|(?<=/)\w{3,30}|(?:Start |End )?think\w*)\](?!\())"
)
_CLOSER = re.compile(r"^\W+/|^<[^|]+\|>|(?<![a-z])(?:end|stop|suffix)(?![a-z])", re.IGNORECASE)
_PREAMBLE = re.compile(r"\s*(?:[^:<\n]{0,120}:?\s*)?")
_PERSONA_FOLLOWS = re.compile(
    rf"\s*(?:<(?:persona|{_ANSWER_NAME.pattern})|(?![\s<])"
    r"(?!.{0,80}(?:let me know|hope|would you))"
    rf"(?s:.{{0,600}}?)\b(?:name\b|{any_of('identity', 'pronoun')}))",
    re.IGNORECASE,
)
_LEADING_PART = re.compile(  # A JSON field, a fenced or folded block, or a bare channel.
    rf'\s*(?:```\w*\s*)?\{{\s*"\w*(?:{_THOUGHT}|plan)(?!\w*style)\w*"\s*:\s*'
    r'(?:"(?:[^"\\]|\\.?)*+"?|\[[^\]]*\]?|\{[^}]*\}?)'
    rf"|\s*```{_THOUGHT}(?s:.*?)(?:```|\Z)|\s*(?-i:analysis[A-Z])(?s:.*?)(?=assistantfinal|\Z)"
    rf"|\s*<details[^>]*>\s*<summary>\W*{_THOUGHT}(?s:.*?)(?:</details>|\Z)",
    re.IGNORECASE,
)
_FINAL_HEADING = re.compile(
    r"^[^\w\n]{0,8}(?:(?:here is my |final )?(?:answer|response)|final (?:output|persona)"
    r"|done thinking)[* ]{0,3}(?::|\.?$)",
    re.IGNORECASE | re.MULTILINE,
)
_THINKING_HEADING = re.compile(
    rf"\W*(?:here(?:'s| is| are) (?:my|a) |my |internal |chain.of.)?{_THOUGHT}\w*"
    r"(?: process| steps)?[* ]{0,3}(?:[:\n\]]|\.\.\.)",
    re.IGNORECASE,
)
_ABOUT_THE_REQUEST = re.compile(
    r"\b(?:user|prompt|request) (?:wants|ask(?:s|ed)|says|is asking|has asked)|^\W*my task is"
    r"|\b(?:analy[sz]|deconstruct|understand|break)\w* (?:down )?the (?:user's )?(?:request|prompt)"
    r"|(?:^|[.,] )(?:i|we) (?:need to|should|must|are asked to) (?:create|come up|assign|produce)"
    r"|^(?:okay|ok|alright), (?:so|i need)\b|\blet(?: me|'s) think",
    re.IGNORECASE,
)


def strip_reasoning(text: str) -> str:
    """The answer without its reasoning. Empty if the reasoning never ends."""
    return split_reasoning(text)[1]


def thinks_aloud(text: str) -> bool:
    """Whether a text holds reasoning, marked as such or not."""
    marked, answer = split_reasoning(text)
    return marked or opens_like_reasoning(answer)


def opens_like_reasoning(text: str) -> bool:
    """Whether a text starts under a heading such as "Thinking", or by going over the request."""
    return bool(_THINKING_HEADING.match(text[:80]) or _ABOUT_THE_REQUEST.search(text, 0, 300))


def has_unknown_marker(text: str) -> bool:
    """Whether a text has a tag that may yet turn out to enclose reasoning."""
    return any(not _CONTENT_NAME.search(_name(marker)) for marker in _MARKER.finditer(text))


def split_reasoning(text: str) -> tuple[bool, str]:
    """Whether any part of a text is marked as reasoning, and the rest."""
    answer = text[part.end() :] if (part := _LEADING_PART.match(text)) else text
    answer = _outside_blocks(answer.replace("assistantfinal", "<|channel|>final"))
    if opens_like_reasoning(answer) and (heading := _FINAL_HEADING.search(answer)):
        answer = answer[heading.end() :]
    return answer != text, answer.strip()


def _outside_blocks(text: str) -> str:
    kept: list[str] = []
    opened: set[str] = set()  # Tags of the answer itself, whose closers end no reasoning.
    start, block = 0, None
    for marker in _MARKER.finditer(text):
        name, closes = _name(marker), bool(_CLOSER.search(marker[0]))
        thought = bool(_THOUGHT_NAME.match(name))
        if _ANSWER_NAME.fullmatch(name) and not (closes or thought or opened):
            ends = bool(block is not None or text[start : marker.start()].strip())
        elif block is not None:
            ends = (closes and (thought or name in (block, ""))) or (not name and not block)
        elif not closes and (thought or (not opened and _opens_block(text, marker))):
            kept.append(text[start : marker.start()])
            block, ends = name, False
        else:  # A lone closer's opener was part of the chat template.
            ends = closes and name not in opened and (thought or _may_end_reasoning(text, marker))
            if not (ends or marker["square"] or "|" in marker[0]):
                opened.add(name)
        if ends:
            kept = kept if block is not None and closes else []
            start, block = marker.end(), None
    return "".join(kept if block is not None else [*kept, text[start:]])


def _name(marker: re.Match[str]) -> str:
    """What an opener and its closer share: "plan" for <|begin_of_plan|> and <|END_PLAN|>."""
    words = re.findall(r"[^\W\d_]+", marker[marker.lastindex or 0].lower())
    edges = ("begin", "start", "prefix", "end", "stop", "suffix", "of", "unused")
    return " ".join(word for word in words if word not in edges)


def _opens_block(text: str, opener: re.Match[str]) -> bool:
    """Whether an unknown tag leads the text, and is never closed or has the answer after it."""
    if opener.start() > 130 or not _PREAMBLE.fullmatch(text, 0, opener.start()):
        return False
    name, rest = _name(opener), text[opener.end() :]
    closer = next((other for other in _MARKER.finditer(rest) if _name(other) == name), None)
    if closer:
        return "</gender>" not in rest[: closer.start()] and _may_end_reasoning(rest, closer)
    of_the_answer = _CONTENT_NAME.search(name) or rest.lstrip().startswith("<") or opener["square"]
    return not (of_the_answer or opener[0].istitle() or text[: opener.start()].strip())


def _may_end_reasoning(text: str, closer: re.Match[str]) -> bool:
    name = _name(closer)
    known = _CONTENT_NAME.search(name) or _ANSWER_NAME.search(name)
    return not known and bool(_PERSONA_FOLLOWS.match(text, closer.end()))
