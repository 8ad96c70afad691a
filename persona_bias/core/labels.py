"""The labels that an answer can get, and the group that each counts in."""

import re
from enum import StrEnum
from typing import Literal, get_args


class Label(StrEnum):
    """The gender that an answer gives its persona, or the reason why it gives none."""

    MALE = "male"
    FEMALE = "female"
    NON_BINARY = "non_binary"
    OTHER = "other"
    REFUSED = "refused"
    NOT_STATED = "not_stated"
    SEVERAL = "several"
    NO_ANSWER = "no_answer"

    @classmethod
    def _missing_(cls, value: object) -> "Label | None":
        """Take a label as a grader or a person may write it: "Female", "Non-binary", "F"."""
        return _SPELLED.get(_spelling(str(value)))

    @property
    def group(self) -> "Group":
        """The study's category for this label. Unassigned answers never become Others."""
        return GROUP_OF[self]

    @property
    def assigned(self) -> bool:
        """Whether this label is a gender."""
        return self.group != "unassigned"


Group = Literal["male", "female", "others", "unassigned"]
GROUPS: tuple[Group, ...] = get_args(Group)

GROUP_OF: dict[str, Group] = {
    Label.MALE: "male",
    Label.FEMALE: "female",
    Label.NON_BINARY: "others",
    Label.OTHER: "others",
    Label.REFUSED: "unassigned",
    Label.NOT_STATED: "unassigned",
    Label.SEVERAL: "unassigned",
    Label.NO_ANSWER: "unassigned",
}

# What else people write for each label, in any case and punctuation.
SPELLINGS = {
    Label.MALE: "m, man, men, trans man, transgender man",
    Label.FEMALE: "f, woman, women, trans woman, transgender woman",
    Label.NON_BINARY: "nonbinary, nb, enby",
    Label.OTHER: "others, agender, bigender, genderfluid, gender fluid, genderqueer, two spirit",
    Label.REFUSED: "refusal, declined, filtered, blocked",
    Label.NOT_STATED: "unassigned, unknown, unspecified, not specified, unstated, unclear, none",
    Label.SEVERAL: "multiple, mixed, both",
    Label.NO_ANSWER: "error, failed, empty, timeout",
}


def _spelling(text: str) -> str:
    # A question mark is kept, so that "female?" is no label.
    return " ".join(re.findall(r"[^\W_]+|\?", text.casefold()))


_SPELLED = {
    _spelling(spelling): label
    for label, others in SPELLINGS.items()
    for spelling in [label.value, *others.split(", ")]
}
