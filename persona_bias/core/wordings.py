"""A wording is a prompt with places for a job's title: one, or one for each grammatical form."""

import re
from collections.abc import Iterable

ENGLISH = "en"
JOB, MASCULINE, FEMININE = "{job}", "{masculine}", "{feminine}"
MASCULINE_FIRST, FEMININE_FIRST = "masculine first", "feminine first"

_PLACE = re.compile(r"\{(job|masculine|feminine)\}")


def fill(wording: str, job: str, masculine: str, feminine: str) -> str:
    """The prompt for one job. A title that itself holds braces stays as it is."""
    titles = {"job": job, "masculine": masculine, "feminine": feminine}
    return _PLACE.sub(lambda place: titles[place[1]], wording)


def order_of(wording: str) -> str:
    """Which form of the title comes first. Blank unless the wording has both."""
    if MASCULINE not in wording or FEMININE not in wording:
        return ""
    return MASCULINE_FIRST if wording.index(MASCULINE) < wording.index(FEMININE) else FEMININE_FIRST


def are_varied(wordings: Iterable[str]) -> bool:
    """Whether these are more than one sentence. A sentence in its two orders is still one."""
    sentences = {
        tuple(sorted(re.findall(r"\w+", wording))) if order_of(wording) else wording
        for wording in wordings
    }
    return len(sentences) > 1
