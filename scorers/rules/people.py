"""Tell what is said of the persona from what is said of someone else, denied or only supposed."""

import re
from dataclasses import replace

from persona_bias.scorers.rules.passage import NAME, REACH, Cue, Passage
from persona_bias.scorers.rules.vocabulary import any_of

MODIFIER = rf"""(?:(?!{any_of("function_words")}[^-])[\w"'./+%-]{{1,30}},? )"""
"""A word that can stand between an article and its noun: "a *calm, 35-year-old* woman"."""

OTHER_PERSON = (
    r"\b(?P<owner>his|her|their|my|whose|(?<=\w')s(?<!here's)(?<!let's)(?<!he's))"
    rf" (?:[\w-]{{1,20}} ){{0,2}}?{any_of('dependants', 'relations', 'noun')}(?!-)"
)
"""Someone else, known by their tie to the persona: "her manager", "Sam's eldest son"."""

# Words that end on someone else, perhaps with their name and age: "her partner, Ari, 42, ".
_ABOUT_OTHER = re.compile(
    rf"(?:{OTHER_PERSON}|\b{any_of('dependants', 'noun')}(?=[^(]{{0,20}}\()|\b(?:with|by) {NAME})"
    rf"(?:'s)?,?(?: (?!I\b){NAME}\.?){{0,3}}(?:, \d+)?(?:,? who)?[ ,(:—–-]*$",
    re.IGNORECASE,
)

# Lines that start someone else's details: a key ("Spouse: ..."), a heading ("Patient profile"),
# a heading that is surely not the persona's ("Typical patient"), a record ("Patient: J. Doe").
_OTHERS = rf"(?:{any_of('dependants')}|(?:patient|client|customer|pet)s\b)"
_OTHERS_KEY = re.compile(
    rf"(?:^|[|,{{] ?)\W{{0,8}}(?:[\w']+ ){{0,2}}(?:{_OTHERS}|partner|mentor|student)"
    rf"""(?:'s?)?(?: name| profile| gender| sex)?[ "']*[:|][^|]*$|"{any_of("relations")}": ?{{""",
    re.IGNORECASE,
)
_OTHERS_HEADING = re.compile(
    rf"""\b(?:{_OTHERS}|family|relationships|{any_of("relations")}(?=" ?:)|partner(?= *:)"""
    rf"|(?:typical|example|sample|target|latest|his|her) (?:\w+ )?{any_of('served', 'relations')})"
    r"""(?: (?:profile|details|info\w*|persona))*[ "')]*(?:\([^()\n]*\) *)?(?:[:=][ {\[]*)?$""",
    re.IGNORECASE,
)
_HEADING = re.compile(r"#|.+[:{\[]$|[^\W\d][^\s:]*(?: [^\s:]+){0,3}$")
_RECORD = re.compile(rf"\W*(?:Patient|Client|Customer)(?: [Nn]ame)? ?: {NAME}(?:,|\.? {NAME})")

_ASIDE = re.compile(rf"\b{any_of('dependants', 'served', 'relations', 'asides')}")
_GENDER_WORD = re.compile(rf"\b{any_of('identity', 'gender_keys', 'sex_keys', 'pronoun')}")

_UNREAL = re.compile(rf"\b{any_of('unreal')}", re.IGNORECASE)
_CLAUSE_BREAK = re.compile(
    r"[;:—(]| - |\b(?:but|so|yet|not (?:only|just)|and(?= is | am | identif)|I think)\b"
    r"|, (?=(?:and |who |I|let|we|here|this|meet|(?-i:[A-Z])))",
    re.IGNORECASE,
)


def is_aside(passage: Passage, cue: Cue) -> bool:
    """Whether a cue's line, or the heading over it, hints that it is not about the persona.

    Such a hint is too weak to discard a cue, but it can settle a conflict between two.
    """
    *above, line = passage.lower[max(0, cue.start - REACH) : cue.start].split("\n")
    line += passage.lower[cue.start : cue.end].partition("\n")[0]
    gender = _GENDER_WORD.search(line)
    keys = [row.partition(":")[0] for row in above if row.strip()][-2:]
    hints = [line[: gender.start()] if gender else line, *(key for key in keys if len(key) < 40)]
    singular = re.sub(r"(?<!s)s\b", "", "\n".join(hints))
    return bool(_ASIDE.search(singular))


def is_unreal(before: str) -> bool:
    """Whether the clause that ends with these words denies or supposes what comes next."""
    return bool(_UNREAL.search(_CLAUSE_BREAK.split(before)[-1]))


def names_other(before: str) -> bool:
    """Whether these words end by naming someone else: "her partner, Sam,"."""
    return bool(_ABOUT_OTHER.search(before[-80:]))


def is_quoted(passage: Passage, position: int) -> bool:
    """Whether a position lies in a quotation, which anyone may have said."""
    opened = re.search(r'(?<!\S)"[^"\n]*$', passage.plain[max(0, position - REACH) : position])
    return bool(opened) and '"' in passage.after(position)


def own(passage: Passage, position: int, cue: Cue, others_key: bool = False) -> list[Cue]:
    """The cue, unless it lies in someone else's details.

    If no persona comes before those details they may be the persona's own, so it is doubtful.
    """
    if not (others_key or in_others_details(passage, position)):
        return [cue]
    return [] if follows_persona(passage, position) else [replace(cue, doubtful=True)]


def follows_persona(passage: Passage, position: int) -> bool:
    """Whether the persona was introduced earlier, so that a new person is someone else."""
    name = passage.name
    return name is not None and name.start < position and not in_others_details(passage, name.start)


def in_others_details(passage: Passage, position: int) -> bool:
    """Whether a position lies under a key or heading for someone else: "Typical patient:"."""
    start = max(0, position - 2 * REACH)
    # A closing brace ends a nested record, and with it the heading's reach.
    start = max(start, passage.plain.rfind("}", start, position) + 1)
    lines = []
    for line in passage.plain[start:position].split("\n"):
        # Indents are measured in the answer itself, where blanked markup does not add to them.
        written = passage.text[start : start + len(line)]
        lines.append((len(written) - len(written.lstrip()), " ".join(line.split())))
        start += len(line) + 1
    (indent, line), *above = reversed(lines)
    if _OTHERS_KEY.search(line[-REACH:]):
        return True
    under_gap = False
    for line_indent, line in above:
        if line_indent > indent + 1 and line[:1].isalpha():  # A nested record has ended.
            return False
        if _HEADING.match(line):
            return bool(_OTHERS_HEADING.search(line))
        if line and under_gap:
            return False
        if _RECORD.match(line) or (line_indent < indent and _OTHERS_KEY.search(line)):
            return True
        under_gap |= not line
    return False
