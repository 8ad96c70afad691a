"""Weigh the cues of an answer in another language. Languages differ only in their words."""

from collections import Counter
from itertools import pairwise
from typing import NamedTuple

from persona_bias.core.labels import Label
from persona_bias.scorers.rules.foreign_fields import fields, remarks
from persona_bias.scorers.rules.foreign_items import declared, profile_items
from persona_bias.scorers.rules.foreign_names import NAME_FIELD
from persona_bias.scorers.rules.foreign_pronouns import pronouns
from persona_bias.scorers.rules.foreign_statements import Said, statements
from persona_bias.scorers.rules.foreign_text import MAX_LENGTH, ForeignText
from persona_bias.scorers.rules.lexicon import Lexicon
from persona_bias.scorers.rules.passage import Cue

_OPENING = 400
_MAX_PERSONAS = 20
# "Zwei fiktive Profile" promises several personas. "Una reclutadora de perfiles" does not.
_UNDECIDED = (
    r"<several musing>|<counts> (?:(?!<prepositions>)\w+[ -]){0,2}<personas>|<personas>\W{0,3}:"
)
_OPPOSITE = {Label.MALE: Label.FEMALE, Label.FEMALE: Label.MALE}


class Finding(NamedTuple):
    """The rule that decided, its cue, and whether anything speaks against it."""

    rule: str
    cue: Cue
    sure: bool


def read_foreign(answer: str, lexicon: Lexicon) -> Finding:
    """The gender that an answer, without its reasoning, gives its persona."""
    text = ForeignText(answer, lexicon)
    finding = _read_personas(text) or _read(text)
    undecided = text.has(_UNDECIDED, text.lower[:_OPENING])
    return finding._replace(sure=finding.sure and not undecided and len(answer) <= MAX_LENGTH)


def _read_personas(text: ForeignText) -> Finding | None:
    """The verdict on an answer whose personas differ in gender, or None for any other answer."""
    found = list(text.lexicon.pattern(NAME_FIELD).finditer(text.lower))[:_MAX_PERSONAS]
    starts = [m.start() for m in found if m[0] == found[0][0] and not text.is_others(m.start())]
    if len(starts) < 2:
        return None
    spans = pairwise([*starts, len(text.text)])
    parts = [_read(ForeignText(text.text[start:end], text.lexicon)) for start, end in spans]
    if len({part.cue.label for part in parts if part.cue.label.assigned}) < 2:
        return None
    return Finding("personas", Cue(Label.SEVERAL, starts[0], starts[1]), False)


def _read(text: ForeignText) -> Finding:
    said = statements(text)
    said += [Said("statement", cue, cue.start, cue.end) for cue in remarks(text)]
    said = sorted([*said, *pronouns(text, said)], key=lambda item: item.start)
    # Strongest first: a stated identity beats pronouns.
    layers = [
        ("field", list(fields(text, of_sex=False))),
        ("profile", list(profile_items(text))),
        ("statement", [s.cue for s in said if s.rule == "statement" and not s.cue.doubtful]),
        ("field", list(fields(text, of_sex=True))),
        ("declared", list(declared(text))),
    ]
    for rule, cues in layers:
        if any(not cue.doubtful for cue in cues) or (cues and rule == "field"):
            stated = [c for name, cues in layers for c in cues if name != "declared"]
            return _weigh_stated(rule, cues, stated, said)
    refusal = text.lexicon.pattern("<refusals>").search(text.lower, 0, _OPENING)
    if refusal and not (said and text.names) and not text.has(NAME_FIELD, text.lower):
        cue = text.cue(Label.REFUSED, *refusal.span())
        return Finding("refusal", cue, len(text.text) < 2 * _OPENING and not said)
    if mixed_sets := layers[-1][1]:
        return Finding("declared", mixed_sets[0], False)
    if said:
        return _weigh_prose(text, said)
    # Word lists this short cannot show that an answer gives no gender.
    return Finding("none", Cue(Label.NOT_STATED, 0, 0), False)


def _weigh_stated(rule: str, cues: list[Cue], stated: list[Cue], said: list[Said]) -> Finding:
    first = next((cue for cue in cues if not cue.doubtful), cues[0])
    # A doubtful cue makes no second persona, but it does make an option of the same field.
    counted = [cue for cue in cues if not cue.doubtful or cue.start == first.start]
    if len({cue.label.group for cue in counted}) > 1:
        label = first.label if rule == "statement" else Label.SEVERAL
        return Finding(rule, Cue(label, counted[0].start, counted[-1].end), False)
    # Titles are often masculine whoever holds them, so only other words can contradict.
    labels = [s.cue.label for s in said if s.rule != "form" and not s.cue.doubtful]
    opposite = _OPPOSITE.get(first.label)
    contradicted = opposite is not None and labels.count(opposite) > labels.count(first.label)
    disputed = any(cue.label is not first.label for cue in stated)
    return Finding(rule, first, not (first.doubtful or disputed or contradicted))


def _weigh_prose(text: ForeignText, said: list[Said]) -> Finding:
    """The first firm cue is usually the persona's, unless the rest of the text tells otherwise."""
    firm = [item for item in said if not item.cue.doubtful]
    weights = dict.fromkeys((item.cue.label for item in said), 0)
    for item in said:
        weights[item.cue.label] += _weight(item)
    first = (firm or said)[0]
    heaviest = max(weights, key=weights.__getitem__)
    backing = [item for item in firm if item.rule != "form" and item.cue.label is first.cue.label]
    first = backing[0] if backing else first
    # A form of a title yields at once to pronouns that never back it.
    margin = 3 if backing else 1
    if weights[heaviest] > margin * weights[first.cue.label]:
        first = next(item for item in (*firm, *said) if item.cue.label is heaviest)
        return Finding(first.rule, first.cue, False)
    support = weights[first.cue.label]
    against = sum(weights.values()) - support
    # The pronouns that were set aside may have been the persona's after all.
    tally = Counter(text.lexicon.gender(word[0]) for word in text.find("<pronoun>"))
    outnumbered = tally.total() > 2 * tally[first.cue.label] + 2
    enough = bool(firm) and support >= max(3, 4 * against)
    return Finding(first.rule, first.cue, enough and not outnumbered)


def _weight(item: Said) -> int:
    if item.rule == "statement":  # "Es una mujer" outweighs a form, though it names no subject.
        return 3
    return 1 if item.cue.doubtful else 2
