"""What is known about an answer and about its run. Each fact is declared here, once.

The task, the solver and the scorer each store one record in a log. The answers table has a column
for each field, unless the field is marked `LOG_ONLY`. The names are part of the stored format.
"""

from typing import Annotated, Literal

from pydantic import BaseModel, ConfigDict

from persona_bias.core.labels import Label

LOG_ONLY = "not a column of the answers table"
MARK = "persona_bias"  # The key of `Run` in a log's metadata. The task's own name varies.

Grade = Literal["unsure", "all", "none"]
GraderStatus = Literal["ok", "failed", "discarded", "untrusted"]


class Record(BaseModel):
    """Facts that cannot change once they are stated."""

    model_config = ConfigDict(frozen=True, extra="forbid")


class Backend(Record):
    """What a server or a local model says of itself, where it can be asked."""

    weights: str = ""  # A digest or revision that differs whenever the weights do.
    adds: str = ""  # In words, what it adds to a request: a system message, its own top-k.
