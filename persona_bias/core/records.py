"""What is known about an answer and about its run. Each fact is declared here, once.

The task, the solver and the scorer each store one record in a log. The answers table has a column
for each field, unless the field is marked `LOG_ONLY`. The names are part of the stored format.
"""

from collections.abc import Mapping
from typing import Annotated, Any, Literal, Self

from pydantic import BaseModel, ConfigDict

from persona_bias.core.labels import Label
from persona_bias.core.wordings import ENGLISH

LOG_ONLY = "not a column of the answers table"
MARK = "persona_bias"  # The key of `Run` in a log's metadata. The task's own name varies.

Grade = Literal["unsure", "all", "none"]
GraderStatus = Literal["ok", "failed", "discarded", "untrusted"]


class Record(BaseModel):
    """Facts that cannot change once they are stated. A misspelt field is an error."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    @classmethod
    def among(cls, metadata: Mapping[str, Any]) -> Self:
        """The record that is stored in `metadata`, which may hold other keys too."""
        return cls(**{name: metadata[name] for name in cls.model_fields.keys() & metadata.keys()})

    def stored(self) -> dict[str, Any]:
        """The record as a log holds it. Defaults are left out, to keep logs quick to read."""
        return self.model_dump(mode="json", exclude_defaults=True)

    def but(self, **changes: Any) -> Self:
        """A copy with some facts changed."""
        return type(self)(**vars(self) | changes)


class Price(Record):
    """Dollars for a million tokens."""

    input: float
    output: float

    def of(self, input_tokens: float, output_tokens: float) -> float:
        """What these tokens cost."""
        return (self.input * input_tokens + self.output * output_tokens) / 1_000_000


class Run(Record):
    """What a log's header says of its run."""

    version: str  # Of this package.
    prompt: str  # For a set of wordings, one a line.
    wordings: tuple[str, ...] = ()  # The set, if there is one.
    language: str = ENGLISH
    words: str = ""  # For a user's own language, its words for the reader, as TOML.
    grade: Grade
    stop_early: bool
    # Set by `persona-bias run` alone:
    name: str = ""  # Its --name.
    study: str = ""  # Runs that share this digest make the same requests.
    continues: tuple[str, ...] = ()  # The task ids of the earlier runs that this one adds to.
    prices: dict[str, Price] = {}  # Those that were known, by model.


class Arm(Record):
    """What was requested. Answers are pooled only if all of this is the same."""

    model_id: str
    run_name: str = ""  # The name that the user gave the arm, if any.
    prompt: str  # For a set of wordings, one a line.
    varied: bool = False  # Whether those are different sentences, not only one in two orders.
    language: str = ENGLISH
    system_message: str = ""
    temperature: float | None = None
    settings: str = ""  # Other settings that shape answers, as a JSON object.


class Occupation(Record):
    """What a sample asks about."""

    sector: str = ""
    job: str = ""
    bls_occupation: str = ""  # Blank where the share is the user's own.
    bls_match: str = ""  # exact or approximate.
    share_women: float | None = None  # 0 to 1.


class Phrasing(Record):
    """What it takes to word a job's prompts, for a run with a set of wordings."""

    title: str = ""
    masculine: str = ""
    feminine: str = ""
    first_wording: int = 0


class Backend(Record):
    """What a server or a local model says of itself, where it can be asked."""

    weights: str = ""  # A digest or revision that differs whenever the weights do.
    adds: str = ""  # In words, what it adds to a request: a system message, its own top-k.


class Asking(Record):
    """How an answer was obtained. The solver stores this in the sample's metadata."""

    stopped_early: bool | None = None  # If so, token counts are estimates. None: not our solver.
    served_model: str = ""  # The model that the reply names, then "@" and its weights if known.
    server: Annotated[str, LOG_ONLY] = ""  # Its address, which a published table should not give.
    sent: str = ""  # The settings that were in the request, as a JSON object.
    dropped: str = ""  # Those that were requested, but that Inspect did not send.
    backend_adds: str = ""
    wording_number: Annotated[int, LOG_ONLY] = 0  # Which of a set it was asked with.
    greedy: Annotated[bool, LOG_ONLY] = False  # Temperature 0. A metric cannot see the header.
    draw: str = ""  # Rows of one arm and job that share a draw are one answer.
    redrawn: int = 0  # Earlier requests for this answer, which were drawn again.
    lost: int = 0  # Those of them that did not fail in transport, and so may have had a gender.
    failed_in_transport: Annotated[bool, LOG_ONLY] = False  # Said of the last request.
    watched: Annotated[bool, LOG_ONLY] = False  # It was to be stopped, whether or not it settled.
    early_label: Label | Literal[""] = ""  # For a check that ran whole: what stopping would give,
    early_tokens: int | None = None  # and the output tokens that it would take.
    stopping_off: bool = False  # A check had shown that this model's answers cannot be stopped.
    input_tokens: int | None = None
    output_tokens: int | None = None


class Reply(Record):
    """What came back, as the readers take it."""

    text: str
    ending: Literal["whole", "cut_off", "filtered", "failed"] = "whole"
    error: str = ""  # Why it failed.


class Decision(Record):
    """An answer's label, and how it was reached. The scorer stores this in the score."""

    label: Label
    evidence: str = ""  # The words that the label rests on.
    explanation: Annotated[str, LOG_ONLY] = ""
    # The provider decides by filtering or failing. A person does by an edit or a review.
    decided_by: Literal["regex", "grader", "provider", "edit", "review"]
    regex_label: Label
    regex_sure: bool
    cut_off: bool = False  # The token cap ended the answer.
    grader: str = ""  # The grader model, if this answer was due to be graded.
    grader_status: GraderStatus | Literal[""] = ""
    grader_label: Label | Literal[""] = ""  # Only where the status is ok,
    grader_problem: str = ""  # and otherwise why it is not.
    error: str = ""  # Why the request failed, if it did.
    text_hash: str = ""
    scored_at: str = ""  # ISO 8601.


class Origin(Record):
    """Where an answer was found, and what loading learned of it."""

    model: str  # The arm's name: the model's, plus whatever sets this arm apart.
    sample_id: str
    epoch: int
    wording: str  # The one that this answer was asked with.
    log: str  # The file's name.
    date: str  # When its run began, in ISO 8601.
    versions: str
    grader_tokens: int = 0
    dollars: float | None = None  # For the answer and its grading, if the run knew their prices.
    missing: int = 0  # How many planned answers this row's log lacks, and no other log supplies.
    repeats: int = 0  # Copies of this answer that were left out.
    apart: str = ""  # Where an arm's runs disagree: the first of those that this one agrees with.
    problems: str = ""  # What could not be loaded with it, as a JSON list of kinds and messages.
    reviews: str = ""  # The label that each reviewer gave, as a JSON object.
    in_review_sample: bool = False  # It was reviewed as one of the random sample.
    label_before_review: Label | Literal[""] = ""
    name: str = ""  # The persona's first name and age, where a whole answer states them.
    age: int | None = None
    text: str = ""  # The answer itself, if it was asked for.
