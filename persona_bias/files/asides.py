"""Tell a table's totals and notes from its jobs."""

import re
from functools import lru_cache

from persona_bias.files.cells import MAX_NAME, tidy

_EVERYONE = r"(all|employ(ed|ees|ment)|jobs|occupations|people|persons|staff|work(ers|force))"
# "Total rewards manager" is a job.
_TOTAL = re.compile(
    rf"(?i)(grand |sub[ -]?)?totals?( ?[,:;(–—-].*| \d.*| (for |of )?{_EVERYONE}\b.*)?"
    rf"|.*[ (](sub-?)?total\)?:?|all( {_EVERYONE})?([,:].*| \(.*)?|(sum|overall|average|mean):?"
)
_NOTE = re.compile(r"(?i)((foot)?notes?|(data )?sources?)( \d+)? ?[:.–—]")
# A footnote's mark, or a comment's. Stars at both ends are Markdown.
_MARKED = re.compile(r"\*(?!.*\*$)|[†‡©]|#+ |[(\[]\w[)\]] ")
# Five words or more and a full stop, which is not that of "n.e.c." or "etc.".
_SENTENCE = re.compile(r"(\S+ ){4,}(?!etc\.)[^\s.]+\.")
# A year, a label, a link or a verb, none of which a title is likely to have.
_REMARK = re.compile(r" .*[ (](19|20)\d\d\b|:( |//|$)| (is|are|was|were) |^Copyright [A-Z©\d]")


@lru_cache(maxsize=4096)
def is_aside(cell: str, alone: bool) -> bool:
    """Whether a row is a total or a note, given its title and whether that is all that it has."""
    text = tidy(cell)
    if alone and (len(text) > MAX_NAME or is_prose(text) or _REMARK.search(text)):
        return True
    return bool(_TOTAL.fullmatch(text[:MAX_NAME]) or _NOTE.match(text))


def is_prose(text: str) -> bool:
    """Whether `text` starts as a footnote does, or ends as a sentence does."""
    return bool(_MARKED.match(text) or _SENTENCE.fullmatch(text[-MAX_NAME:].strip()))
