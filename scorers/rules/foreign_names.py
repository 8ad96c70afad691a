"""Find the persona's name in another language, only to tell the persona from other people."""

import re

from persona_bias.scorers.rules.lexicon import Lexicon

NAME_FIELD = r"""^[^\w\n]{0,20}(?:\d\.\W{1,6})?<name_keys>[ "'\]]{0,6}[:|=]"""

_OPENING = 1500
_NEVER_NAMES = ("job", "grammatical")
_WORD = re.compile(r"[^\W\d]+(?:-[^\W\d]+)*")
_GAP = re.compile(r"""[ ."']{1,4}""")
_INTRODUCED = r"""<named i_am>[ "':]{0,6}"""
_SPOKEN_OF = r" {0,3}(?:<is>|, {1,3}(?:<article>|\d)|\(\d)"
_VERB_NEXT = re.compile(r" {0,3}[,—–] | {1,3}[^\W\dA-ZÀ-Þ]")
_DOT = "[·•・]"  # Between the parts of a foreign name.
_MORE_PARTS = rf"(?:{_DOT}\w{{1,6}}?){{0,3}}"
_GIVEN = rf"\w{{2,6}}?{_MORE_PARTS}(?!{_DOT})(?=\W|<particles is>|$)"
_UNSPACED = (
    rf"""(?:{NAME_FIELD}[ "']{{0,6}}|<named>[ "']{{0,3}})(?P<given>{_GIVEN})"""
    rf"|^\W{{0,8}}(?P<subject>\w{{2,5}}?{_MORE_PARTS}) {{0,3}}"
    r"(?=<is>|[,(] ?(?:\d|<identity value article>))"
    rf"|^\W{{0,8}}(?P<whose>\w{{1,10}}?)<name_keys> {{0,6}}: {{0,6}}(?P<theirs>{_GIVEN})"
)


def find_name(lexicon: Lexicon, plain: str, visible: str) -> list[tuple[int, int]]:
    """The stretches that hold the name of the first person who is introduced, or a part of it."""
    if not lexicon.spaces:
        name = _unspaced_name(lexicon, visible)
        parts = [name, *(part for part in re.split(_DOT, name) if len(part) > 1)]
        mentions = re.finditer("|".join(map(re.escape, parts)), visible) if name else ()
        return [found.span() for found in mentions]
    words = _name_words(lexicon, plain, visible)
    if not words:
        return []
    part = rf"(?:{'|'.join(map(re.escape, words))})"
    return [m.span() for m in re.finditer(rf"""\b{part}(?:[ ."']{{1,3}}{part})*s?\b""", plain)]


def _unspaced_name(lexicon: Lexicon, visible: str) -> str:
    found = list(lexicon.pattern(_UNSPACED).finditer(visible, 0, _OPENING))
    names = [match["given"] for match in found if match["given"]]
    small = lexicon.pattern("^<common pronoun>|<grammatical others groups things gender_keys>")
    names += [m["subject"] for m in found if m["subject"] and not small.search(m["subject"])]
    someone_else = lexicon.pattern("<others groups things noun>")  # "护士的名字", but no pet's.
    names += [m["theirs"] for m in found if m["theirs"] and not someone_else.search(m["whose"])]
    return names[0] if names else ""


def _name_words(lexicon: Lexicon, plain: str, visible: str) -> list[str]:
    for field in lexicon.pattern(rf"""{NAME_FIELD}[\s"']{{0,8}}""").finditer(visible, 0, _OPENING):
        if words := _name_at(lexicon, plain, field.end()):
            return [word[0] for word in words]
    introduced = {m.end() for m in lexicon.pattern(_INTRODUCED).finditer(visible, 0, _OPENING)}
    fallback: list[str] = []
    end, previous = 0, ""
    for word in _WORD.finditer(plain, 0, _OPENING):
        before, previous = previous, word[0]
        if word.start() < end or not word[0][0].isupper() or not visible[word.start()].isalpha():
            continue
        if not (words := _name_at(lexicon, plain, word.start())):
            continue
        end, name = words[-1].end(), [word[0] for word in words]
        if word.start() in introduced:
            return fallback or name
        mid_sentence = plain[max(0, word.start() - 2) : word.start()].strip()[-1:].isalpha()
        # After a preposition comes a place. Where all nouns have capitals, nearly any is a thing.
        untitled = words[0].start() == word.start()
        thing = mid_sentence and untitled and _leads_to_a_thing(lexicon, before)
        if thing and not _is_described(lexicon, visible, end):
            continue
        if lexicon.pattern(_SPOKEN_OF).match(visible, end):
            return fallback if fallback and plain.count(fallback[0]) > 1 else name
        # Any word may open a sentence, so there a single one has to come again.
        recurs = len(re.findall(rf"\b{re.escape(name[0])}\b(?! *:)", plain)) > 1
        unmistakable = len(name) > 1 or (mid_sentence and not lexicon.capitalised_nouns)
        if not fallback and _VERB_NEXT.match(plain, end) and (recurs or unmistakable):
            fallback = name
    return fallback


def _is_described(lexicon: Lexicon, visible: str, end: int) -> bool:
    """Whether a phrase for a person follows a name: "la historia de Kim, una joven médica"."""
    found = lexicon.pattern(r", <article>((?: [\w-]+){1,2})").match(visible, end)
    words = found[1].split() if found and not lexicon.capitalised_nouns else []
    return any(lexicon.entry(word).kind in ("identity", "job") for word in words)


def _leads_to_a_thing(lexicon: Lexicon, word: str) -> bool:
    kind = lexicon.entry(word).kind
    if lexicon.capitalised_nouns:
        return kind not in ("is", "identity", "job")
    return kind in ("prepositions", "owners")


def _name_at(lexicon: Lexicon, plain: str, position: int) -> list[re.Match[str]]:
    """The capitalised words from a position on, less titles and any other word that we know."""
    words: list[re.Match[str]] = []
    titled = False
    for _ in range(6):
        word = _WORD.match(plain, position)
        if not word or not word[0][0].isupper():
            break
        entry = lexicon.entry(word[0])
        # After a first name or a title, a job is a surname: "Kim Koch", "Frau Richter".
        surname = entry.kind == "job" and entry.label.assigned and bool(words or titled)
        if surname or not entry.kind or (entry.by_ending and entry.kind not in _NEVER_NAMES):
            words.append(word)
        elif words or entry.kind not in ("honorific", "identity", "job"):
            break
        gap = _GAP.match(plain, word.end())
        if not gap or ("." in gap[0] and words and len(word[0]) > 1):
            break
        position = gap.end()
        titled = lexicon.capitalised_nouns and ("." in gap[0] or entry.kind != "job")
    return words
