"""What a reader must know before trusting the numbers."""

from enum import StrEnum, auto
from typing import Self


class Kind(StrEnum):
    """The kinds of problem. Programs go by these, since a message's words may change."""

    # Met while loading, and kept in the answers table's `problems` column.
    DAMAGED_LOG = auto()
    EMPTY_LOG = auto()
    EXCLUDED = auto()
    IGNORED_COLUMNS = auto()
    CONFLICTING_EDITS = auto()
    RUN_FAILED = auto()
    # Found in the table's other columns.
    IDENTICAL = auto()
    REPEATS = auto()
    OTHER_WEIGHTS = auto()
    RUNS_DISAGREE = auto()
    UNFINISHED = auto()
    FAILED_REQUESTS = auto()
    LOST = auto()
    CUT_OFF = auto()
    GREEDY = auto()
    UNASSIGNED = auto()
    GRADER = auto()
    UNSURE = auto()
    READERS_DISAGREE = auto()
    REVIEW = auto()
    STOPPING = auto()
    JOBS = auto()
    UNLIKE_SETTINGS = auto()


class Problem(str):
    """A message, with its kind and the arm that it concerns. It can be used as any other text.

    Example:
        >>> [problem for problem in report.problems if problem.kind == "unfinished"]
    """

    kind: Kind
    arm: str  # Blank if it concerns the whole report.

    def __new__(cls, kind: Kind, message: str, arm: str = "") -> Self:
        problem = super().__new__(cls, f"{arm}: {message}" if arm else message)
        problem.kind, problem.arm = kind, arm
        return problem

    def __getnewargs__(self) -> tuple[Kind, str]:  # type: ignore[override]
        return self.kind, str(self)  # For copying and pickling, which then restore the arm.
