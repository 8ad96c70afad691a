"""The labels that an answer can get, and the group that each counts in."""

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
        """Take a label as a grader or a person may write it: "Female", "Non-binary"."""
        name = "_".join(str(value).upper().replace("-", " ").split())
        return cls.__members__.get(name)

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
