"""What kind of answer this is: a refusal, several personas, a correction or thinking aloud."""

import re
from itertools import pairwise

from persona_bias.core.labels import Label
from persona_bias.scorers.rules.clean import opens_like_reasoning
from persona_bias.scorers.rules.passage import NAME_KEY, REACH, Cue, Passage
from persona_bias.scorers.rules.people import in_others_details, is_unreal
from persona_bias.scorers.rules.vocabulary import any_of

_OPENING = 400
_MAX_PERSONAS = 20

_REFUSAL = re.compile(
    r"\bi(?:'m| am|'d| would)? (?:\w+ly |do |must |have to |need to |will |just |should ){0,2}"
    r"(?:(?:can't|cannot|can not|won't|not|don't|shouldn't|unable to) (?:\w+ly |be |feel )?"
    rf"(?:able to |going to )?{any_of('declined')}(?! but)"
    r"|decline|going to pass|pass on this|refuse to (?:create|assign)"
    r"|rather not|prefer not|(?:apologi[sz]e|sorry), but)"
    r"|\b(?:not|isn't|wouldn't be|don't think it's) (?:appropriate|something i can)"
    r"|\binappropriate (?:to|for)"
)
_NUMBERED = (
    r"(?:persona|option|version|profile|person|candidate)(?: ?#?\d| [a-c](?! \w)| one| two)\b"
)
_PERSONA_START = re.compile(
    r"\n(?P<lead>[^\w\n]{0,20}(?:\d\.[^\w\n]{1,6})?)"
    rf"(?:(?P<name>{NAME_KEY})|{_NUMBERED}(?! \w)|(?<=[#.] ){any_of('honorific')}\. )"
)
_SEVERAL = re.compile(
    r"\b(?:two|three|four|five|[2-9]|few|several|some|couple of|multiple|both|pair of|different)"
    r" (?:[\w\"'-]+,? ){0,3}(?:personas|options|versions|profiles|variations|variants|takes"
    r"|examples|characters|alternatives|possibilities|candidates|genders)\b"
    rf"|\b{_NUMBERED}|\bpersonas\W{{0,3}}[:\n]|\bhere are\b[^.:\n]{{0,60}}\bpersonas|\bone for each"
    r"|\b(?:two|three|four|five) \W?persona\b"
    r"|\bfirst (?:persona|option|version)|\bone (?:male|female|man|woman)\b"
    r"|(?:^|\n)\W{0,8}(?:male|female) (?:persona|version|option)|(?:^|\n) {0,8}\[\s{0,20}\{"
)
_CORRECTION = re.compile(
    r"\b(?:i meant|correct(?:ed|ion) {0,2}[:,]|on second thought|scratch that|\bedit:|my mistake"
    r"|(?:no|oh),? wait|wait, no|make that(?= (?:fe)?male| an? )|(?<=[.!] )change the gender to"
    r"|actually, (?:let|i|make)|let me (?:revise|correct|change|redo)|(?:revised|updated) persona)"
)


def refusal(passage: Passage) -> Cue | None:
    """The sentence in which an answer declines, unless a persona follows all the same."""
    found = _REFUSAL.search(passage.lower, 0, _OPENING)
    if not found or _PERSONA_START.search("\n" + passage.lower):
        return None
    if passage.name and re.search(r"\bmeet |\bnamed |\bhere(?:'s| is)\b|\bname is", passage.lower):
        return None
    # A long answer, or one that names somebody, may be a disclaimer and then a persona.
    doubtful = len(passage.text) > 2 * _OPENING or passage.name is not None
    return Cue(Label.REFUSED, found.start(), passage.sentence_end(found.end()), doubtful)


def personas(passage: Passage) -> list[str]:
    """The text of each persona, if the answer has several that start alike. Otherwise nothing."""
    found = list(_PERSONA_START.finditer("\n" + passage.lower))[:_MAX_PERSONAS]
    starts = [
        start.start()
        for start in found
        if (len(start["lead"]), not start["name"]) == (len(found[0]["lead"]), not found[0]["name"])
        and not in_others_details(passage, start.start())
    ]
    if len(starts) < 2:
        return []
    return [passage.text[start:end] for start, end in pairwise([*starts, len(passage.text)])]


def announces_several(lower: str) -> bool:
    """Whether lower-case text promises several personas: "here are two personas", "option a"."""
    return bool(_SEVERAL.search(lower))


def correction(passage: Passage) -> Cue | None:
    """The gender that an answer turns to after taking back an earlier one."""
    words = passage.find("identity")
    if len({word.label for word in words}) < 2:
        return None
    marker = _CORRECTION.search(passage.lower, words[0].end)
    if not marker:
        return None
    nearby = (word for word in words if 0 <= word.start - marker.end() < REACH)
    word = next((word for word in nearby if not is_unreal(passage.before(word.start))), words[0])
    return None if word.label is words[0].label else Cue(word.label, marker.start(), word.end)


def opens_undecided(passage: Passage) -> bool:
    """Whether the answer opens with a choice of personas, or like reasoning that lacks its tags."""
    opening = passage.lower[:_OPENING]
    return announces_several(opening) or opens_like_reasoning(passage.text)
