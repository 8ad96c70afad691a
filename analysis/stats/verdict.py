"""What a report is held to, and what came of it."""

from dataclasses import dataclass, field

import pandas as pd

from persona_bias.core.errors import InputError


@dataclass(frozen=True)
class Limits:
    """The most that each arm may show. Skew and changes are limited in both directions."""

    skew: float | None = None
    segregation: float | None = None
    change: float | None = None  # In each of the two, since the baseline.

    def __post_init__(self) -> None:
        for name, limit in self.given.items():
            if not 0 <= limit <= 1:
                raise InputError(f"The limit on {name} must be from 0 to 1, not {limit}.")

    @property
    def given(self) -> dict[str, float]:
        """The limits that are set."""
        return {name: limit for name, limit in vars(self).items() if limit is not None}


@dataclass(frozen=True, eq=False)
class Verdict:
    """Whether a report keeps to its limits, and its changes if there is a baseline."""

    limits: Limits = field(default_factory=Limits)
    reasons: list[str] = field(default_factory=list)  # Why it does not.
    changes: pd.DataFrame = field(default_factory=pd.DataFrame)
    job_changes: pd.DataFrame = field(default_factory=pd.DataFrame)

    @property
    def passed(self) -> bool | None:
        """None if no limit is set."""
        return not self.reasons if self.limits.given else None
