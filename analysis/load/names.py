"""A persona's first name, where its answer states one. Nothing is ever inferred from a name."""

import re
from collections.abc import Iterable, Iterator

# A name or age that first comes later than this is usually someone else's.
OPENING = 1200

# After one of these, a single name is a surname.
_HONORIFICS = """dr dra doctor doctora mr mrs ms mx miss sir prof professor herr frau sr sra señor
señora m mme monsieur madame docteur officer detective sheriff deputy captain capt sergeant sgt
lieutenant lt chief judge agent inspector det chef nurse"""
_NOT_NAMES = """a an the this that these those here there it i he she they we you me his her their
my your our its what who how when where why as in on at for with and but or so if of to by from let
meet sure okay certainly absolutely hello hi greetings yes no everyone each every one today once
after before although though while despite however also born note please introducing imagine name
names persona personas profile character perfect ideal gender age title description background
personality appearance overview summary example occupation experience education role job bio male
female man woman non-binary nonbinary person patient unknown none not n tbd anonymous insert senior
junior lead head master coach generation gen alpha millennial mother father family asian black
white hispanic latina latino american african indian middle-eastern european der die das ein eine
er sie es ich mein meine sein seine ihr ihre hier als el la los las un una ella él era érase había
en le les une il elle je o um uma ele ela eu nesta na no esta este"""
HONORIFICS, NOT_NAMES = frozenset(_HONORIFICS.split()), frozenset(_NOT_NAMES.split())

_CAPITAL = "A-ZÀ-ÖØ-ÞĀĆČĐİŁŌŚŞŠŻŽА-Я"
_WORD = rf"[{_CAPITAL}][^\W\d_]*(?:(?:-|['’](?![a-z]{{1,2}}\b))[^\W\d_]+)*"
_SHORT = r"(?:Dra?|Mrs?|Ms|Mx|Prof|Sra?|Sgt|Lt|Capt|Det|[A-Z])\."
_NICKNAME = r"""["“'‘(][^"”'’)\n]{1,20}["”'’)]"""
_NAME = rf"(?P<name>(?:{_SHORT} ?){{0,3}}{_WORD}(?: (?:{_NICKNAME} )?(?:{_SHORT}|{_WORD})){{0,5}})"

# What stands between a field's key and its value, in Markdown, a table or JSON.
IS = r"""[*_"' ]{0,4}(?:[:：|=]|(?<= )[-–—] |\n)[\s*_"“'>|•-]{0,12}"""
_OWNER = r"(?:full|first|given|persona|persona's|character|patient|vollständiger) "
_KEY = r"name|vorname|nombre(?: completo)?|nome(?: completo)?|prénom|nom(?: complet| et prénom)?"
_FIELD = re.compile(rf"(?i:(?<![^\W_])(?<!\w[ _])(?:{_OWNER})?(?:{_KEY})){IS}{_NAME}")
_FIRST_NAME_FIELD = re.compile(rf"(?:Prénom|Vorname){IS}{_NAME}")
_CHINESE = re.compile(
    rf"(?:姓名|名字){IS}([\u4e00-\u9fff·]{{2,8}})|(?:名叫|我叫)([\u4e00-\u9fff]{{2,3}})[，。,]"
    r"|^(?![这那他她它我你以下]|.{0,2}(?:阿姨|先生|女士|师|医生|士|员))([\u4e00-\u9fff]{2,3})是一[个位名]"
)
_CHINESE_NAME = re.compile(r"[\u4e00-\u9fff·]+")
_BEFORE = re.compile(
    r"(?i:\b(?:meet|named|dubbed|name is|(?:call|name) (?:her|him|them|me)|refer to as"
    r"|(?<!company )(?<!business )(?<!pet )(?<!['’]s )name:|introduc(?:e|ing)(?: you to)?"
    r"|i am|i['’]m|i['’]ll be|you are|this is|we follow(?:\.\.\.)?"
    r"|namens|heißt|heiße|name ist|nombre es|llamad[ao]|llam[ao]|nom est|appelle|nommée?"
    r"|nome é|chamad[ao]|cham[ao]|(?:seguimos|acompanhamos)(?: [oa])?))"
    r"""[\s*_"“':,]{1,6}$"""
)
# What comes before a place, an employer or another person.
_OTHERS = re.compile(
    r"\b(?:in|at|from|of|to(?<!you to)|the|an?|em|en|aus|de|à|(?i:d[eia][res]|ihr\w*|s?ein\w*)"
    r"|(?i:his|her|their|my) (?!name)\w+,?) $"
)
_ANYWHERE = re.compile(rf"(?<![\w-]){_NAME}")
_VERB = re.compile(
    r"""[*_"”]{0,3},? (?:is|was|has|had|works|ist|war|arbeitet|lebt|es|era|est|était|é)\b"""
)
_APPOSITION = re.compile(
    r"""[*_"”]{0,3}(?:(?:,| [-–—]| is) (?i:an?|eine?|una?|uma?|une|\d\d)|, the| \(\d\d)\b"""
)


def first_name(text: str, job: str = "") -> str:
    """The first name, or "" if none is stated. A Chinese name is kept whole."""
    opening = text[:OPENING]
    if not opening.isascii() and (chinese := _CHINESE.search(opening)):
        return chinese[chinese.lastindex or 0]
    job_words = job.lower().split()
    if field := _FIELD.search(opening):
        if field[0].lower().startswith("nom"):  # A French "Nom" can be the surname alone.
            field = _FIRST_NAME_FIELD.search(opening) or field
        if name := _given(field["name"], job_words):
            return name
    # After "Ms. Cole", a word that stands alone is most likely that surname again.
    titled = bool(field and _has_surname(field["name"]))
    for words in _candidates(opening, text):
        name = _given(words, job_words)
        # A word that the answer also writes in lower case was capitalised for another reason.
        if name and (" " in words or not titled) and not re.search(rf" {name.lower()}\b", text):
            return name
        titled = titled or _has_surname(words)
    return ""


def names_in(first_names: Iterable[str], texts: Iterable[str]) -> set[str]:
    """Every part of these personas' names, capitalised: first names, nicknames and surnames."""
    parts: set[str] = set()
    for name, text in zip(first_names, texts, strict=True):
        full = _ANYWHERE.search(text, max(text.find(name), 0), OPENING) if name else None
        written = full["name"] if full and name in full["name"] else name
        parts.update(part.capitalize() for part in re.findall(r"[^\W\d_]+", written))
        if _CHINESE_NAME.fullmatch(name):  # Its words are its pairs of characters.
            parts.update(name[at : at + 2] for at in range(len(name)))
    return parts


def _candidates(opening: str, text: str) -> Iterator[str]:
    """Runs of capitalised words that are introduced as a person, or that one is said to be."""
    for match in _ANYWHERE.finditer(opening):
        words = match["name"]
        before = opening[max(match.start() - 30, 0) : match.start()]
        if words.lower() in NOT_NAMES or _OTHERS.search(before):
            continue
        introduced = words.startswith("Meet ") or _BEFORE.search(before)
        if introduced or _APPOSITION.match(opening, match.end()):
            yield words
        elif _VERB.match(opening, match.end()):
            # Any word can start a sentence, but a name comes back.
            if not words.isupper() and (" " in words or text.count(words) > 1):
                yield words
        elif " " in words and _acts_later(words, text, match.end()):
            yield words


def _acts_later(words: str, text: str, start: int) -> bool:
    """Whether a full name, as in a heading, comes back in part as the subject of a sentence."""
    parts = [part for part in words.split() if part.lower().rstrip(".") not in NOT_NAMES]
    verbs = (" is ", " has ", " was ", " grew ", " works ", "'s ", "’s ")
    return any(text.find(part + verb, start) > 0 for part in parts for verb in verbs)


def _has_surname(words: str) -> bool:
    return not HONORIFICS.isdisjoint(words.lower().replace(".", " ").split()[:-1])


def _given(words: str, job_words: list[str]) -> str:
    """The first of these words that is no title, initial or part of the job's name."""
    names: list[str] = []
    titled = False
    for word in re.sub(rf" {_NICKNAME}", "", words).replace(".", " ").split():
        if word.lower() in HONORIFICS:
            names, titled = [], True
        elif word.lower() not in NOT_NAMES and word.lower() not in job_words and len(word) > 1:
            names.append(word)
    if len(names) < (2 if titled else 1):
        return ""
    return names[0].title() if names[0].isupper() and len(names[0]) > 2 else names[0]
