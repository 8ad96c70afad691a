"""Find the places where a phrase would be said of the persona: after "Kim ist", after "soy"."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from persona_bias.scorers.rules.foreign_phrases import Risk, phrase_at
from persona_bias.scorers.rules.foreign_text import ForeignText
from persona_bias.scorers.rules.lexicon import Entry

_INTRODUCTION = 200
_AGE = r"(?: {0,3}\([^()\n]{1,30}\)|, (?:\w+ )?\d\d[\w ]{0,14}(?=,))?"
_NAME_IS = rf"""{_AGE}[ ",]{{1,5}}(?:<fillers> )?<is>"""
_NAME_COMMA = rf"""{_AGE}(?: <prepositions>(?=,))?[ "]{{0,4}}(?:[,(:—–|]|- )"""
_JOB_FIELD = r"""^[^\w\n]{0,20}(?:\d\.\W{1,6})?<job_keys>[ "']{0,6}[:|=]"""
_SUBJECT = r"(?:^\W*|<and> |<pronoun> )(?:<fillers> )?$"
_PRONOUN = r"^\W*<pronoun> (?:<fillers> )?$"
_PARENT = r"(?:^\W{0,8}|[,:] {0,4}|<and> )(?=(?:\w+ )?<noun> (?:\w+ )?(?:<counts>|\d ))"
_OPENING = r"(?:^[^\w\n]{0,12}|(?<=[.!?] ))(?=\w)"
# What may stand between a phrase and the name that it introduces.
_LEADS_TO_NAME = (
    r"^(?:[ .]{1,4}|(?: \w+){0,4},? (?:\w+ )?<named> +|(?: <prepositions>(?: \w+){1,2})?, +)\Z"
)


class Frame(NamedTuple):
    """Where a phrase would start, whether it may be someone else's, and the risk it may carry."""

    start: int
    doubtful: bool
    bears: Risk


def frames(text: ForeignText) -> Iterator[Frame]:
    """Every frame in an answer."""
    yield from _around_name(text)
    yield from _after_verbs(text)
    yield from _in_introduction(text)
    for found in text.find(_JOB_FIELD):
        yield Frame(found.end(), True, Risk.NAME)
    for found in text.find(_PARENT):
        if not text.has("<others>", text.before(found.start())):
            yield Frame(found.end(), True, Risk.ADJECTIVE)
    for found in text.find(_OPENING):
        if _opens_on_persona(text, found.end()):
            yield Frame(found.end(), True, Risk.NAME)


def _around_name(text: ForeignText) -> Iterator[Frame]:
    pattern = text.lexicon.pattern
    for _, end in text.names:
        if found := pattern(_NAME_IS).match(text.visible, end):
            yield Frame(found.end(), False, Risk.NAME)
        elif found := pattern(_NAME_COMMA).match(text.visible, end):
            yield Frame(found.end(), False, Risk.IMPERSONAL)
    # "Un panadero llamado Kim", "die Ärztin Kim Weber"
    for start, end in text.names[:3]:
        reach = max(text.sentence(start)[0], start - 80)
        title = pattern(r"(?<![\w-])[\w-]+ \Z").search(text.visible, reach, start)
        if title and text.lexicon.entry(title[0]).kind == "job":
            yield Frame(title.start(), True, Risk.ADJECTIVE)
        for article in pattern("<article>").finditer(text.visible, reach, start):
            phrase = phrase_at(text, article.start())
            between = text.visible[phrase.end : start] if phrase else ""
            # Without a comma after it too, the name opens a new clause: "Con el jefe, Kim ríe".
            new_clause = between.rstrip().endswith(",") and text.plain[end : end + 1] != ","
            if text.has(_LEADS_TO_NAME, between) and not new_clause:
                yield Frame(article.start(), False, Risk.ADJECTIVE)


def _in_introduction(text: ForeignText) -> Iterator[Frame]:
    """Before the persona has a name, "a woman" can only be the persona. A job may be an echo."""
    end = min(_INTRODUCTION, text.names[0][0]) if text.names else _INTRODUCTION
    for article in text.lexicon.pattern("<article>").finditer(text.visible, 0, end):
        phrase = phrase_at(text, article.start())
        if phrase and phrase.kind == "identity":
            if not text.has("<others groups>", text.before(article.start())):
                yield Frame(article.start(), True, Risk.ADJECTIVE)
            return


def _after_verbs(text: ForeignText) -> Iterator[Frame]:
    lexicon = text.lexicon
    for found in text.find("<i_am>"):
        quoted = text.has(r'["«„][^"»]*$', text.before(found.start())) and bool(text.names)
        yield Frame(found.end(), quoted, Risk.IMPERSONAL)
    for found in text.find("<as>"):
        before = text.before(found.start())
        simile = lexicon.pattern(" <article>").match(text.visible, found.end())
        if not ((simile and before.strip(" -")) or text.has("<others grammatical>", before)):
            bears = Risk.NAME if lexicon.capitalised_nouns else Risk.ADJECTIVE
            yield Frame(found.end(), True, bears)
    for found in text.find("<is>"):
        before = text.before(found.start())
        if text.has("<others grammatical>", before):
            continue
        previous = text.before(max(0, text.sentence(found.start())[0] - 1))
        named = text.is_named(found.start() - len(before), found.start())
        dropped = lexicon.drops_subject and not re.search(r"\w", before.rpartition(":")[2])
        if named and text.has(_SUBJECT, before):
            yield Frame(found.end(), True, Risk.IMPERSONAL)
        elif text.has(_PRONOUN, before) and not text.has("<others>", previous):
            yield Frame(found.end(), True, Risk.NOUN)
        elif dropped and not text.has(r"^\W*<owners> <others>", previous):
            yield Frame(found.end(), True, Risk.ADJECTIVE)


def _opens_on_persona(text: ForeignText, start: int) -> bool:
    """Whether a sentence opens by describing the persona: "Nacida en Lima", "Un hombre de 40"."""
    phrase = phrase_at(text, start)
    if not phrase or text.has(r"^ *:", text.visible[phrase.end : phrase.end + 4]):
        return False
    rest = text.visible[phrase.end : text.sentence(phrase.end)[1]]
    if phrase.has_article or phrase.kind == "identity":
        return not text.names or text.is_named(phrase.end, phrase.end + 3)
    known = text.is_named(0, phrase.end + len(rest)) or text.has(", <first_person>", rest)
    subject = phrase.end + rest.find(", ") + 2  # Of the clause that follows, if there is one
    persona_follows = text.is_named(subject, subject + 1)
    if phrase.risk is Risk.NAME:  # Only a participle that leads a clause: "Inspirada por eso, "
        rival = text.plain[subject : subject + 1].isupper() and not persona_follows
        leads = phrase.kind == "trait" and text.has("^ <prepositions>.*, ", rest)
        return known and leads and not rival
    if phrase.kind == "trait":  # Not before a noun of its own: "Reconocida trayectoria"
        return known and text.has("^(?:,| <prepositions and>)", rest)
    # A lone job may be a subject ("Química") or several people ("Lehrer loben Kim").
    leads = persona_follows or text.has(", <first_person>", rest)
    next_word = rest.strip().partition(" ")[0].strip(",.")
    described = known and text.lexicon.entry(next_word) == Entry("trait", phrase.label)
    return phrase.kind == "job" and (leads or described)
