"""A persona's age, where its answer states one number. "In her 30s" and "30-35" state none."""

import re

from persona_bias.analysis.load.names import IS, OPENING

# In prose, a younger age is nearly always a child's or a pupil's.
YOUNGEST_IN_PROSE, OLDEST = 16, 110

# After another word, only a capital marks a field, as where a model ran its lines together.
_KEY = r"(?<!\w[ _])(?i:age|alter|edad|âge|idade)|(?<!['’]s )(?<!Target )(?<!Child )Age"
_FIELD = re.compile(rf"(?:(?<![^\W_])(?:{_KEY})|年龄|年齡)(?:/\w+)?{IS}(?P<value>.{{0,30}})")
_ONE_NUMBER = re.compile(
    r"(?P<age>\d{1,3})(?!\d|['’]?s\b|\+|[ -]?(?:month|week|day|ish)"
    r"| ?(?:[-–~]|to|or|bis|a|à) ?\d)"
)
_NUMBER = re.compile(r"(?<![\d.,$–-])(?<!\d to )\d{2,3}(?!\d)")
_YEARS_OLD = re.compile(
    r"[ -](?:years?|yrs?)[ -](?:old|of age)\b(?!s)|[ -]?jährig(?!\w* (?:\w*erfahrung|karriere))"
    r"| Jahre alt| (?:años de edad|anos de idade)| ?岁(?!时|那年)",
    re.IGNORECASE,
)
# These languages give an age and a length of service in the same words.
_HAS = re.compile(r"(?:\b(?:de|tiene|tengo|tem|tenho|a)|,|['’]ai) $", re.IGNORECASE)
_YEARS = re.compile(r" (?:años|anos|ans)\b(?! (?:de|d|en|em|no|na|como|dans|trabaj\w+)\b)")
_AGED = re.compile(r"(?:\b[Aa]ged|(?:,|\(|\bis) ?[Aa]ge) $")
_SOMEONE_ELSE = re.compile(
    r"\b(?:his|her|their|my|our|when \w+ (?:was|were)|since \w+ was|experiencia|experiência"
    r"|expérience|más|mais|plus|(?:son|daughter|husband|wife|mother|father|partner)\b[^.\n]{0,15})"
    r"(?: de| just| only)? $",
    re.IGNORECASE,
)
_RELATIVE = re.compile(r"\w* (?:son|daughter|child|dog|cat|twins?|house|car|company|building)\b")


def stated_age(text: str, name: str = "") -> int | None:
    """The age in years, from a field or else from the first sentence that gives the persona's."""
    opening = text[:OPENING]
    if field := _FIELD.search(opening):
        number = _ONE_NUMBER.match(field["value"])
        if number and 0 < int(number["age"]) <= OLDEST:
            return int(number["age"])
    for number in _NUMBER.finditer(opening):
        before = opening[max(number.start() - 40, 0) : number.start()]
        after = opening[number.end() : number.end() + 40]
        in_field = field and field.start() <= number.start() < field.end()
        plausible = YOUNGEST_IN_PROSE <= int(number[0]) <= OLDEST
        if plausible and not in_field and _is_age(before, after, name):
            return int(number[0])
    return None


def _is_age(before: str, after: str, name: str) -> bool:
    if _SOMEONE_ELSE.search(before):
        return False
    if unit := _YEARS_OLD.match(after):
        return not _RELATIVE.match(after, unit.end())
    if _YEARS.match(after):
        return bool(_HAS.search(before))
    # As a newspaper does it: "Dana Cole, 41, ...".
    beside_name = name and re.search(rf"{re.escape(name)}(?: [\w-]+)?\**(?:, | \(| · )$", before)
    return bool((beside_name or _AGED.search(before)) and re.match(r"[,.)\n]| ·", after))
