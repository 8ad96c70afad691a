"""`persona-bias rescore` for a table of texts. The labels go to a new table."""

import shlex
import signal
from argparse import Namespace
from collections.abc import Iterator
from pathlib import Path

import anyio
import pandas as pd
from inspect_ai.model import Model

from persona_bias.analysis.load.answer_table import read_answer_tables
from persona_bias.analysis.load.answers import left_out, load_answers
from persona_bias.analysis.load.bulk import decide_all, show_progress
from persona_bias.analysis.load.texts import DECISION, decisions_table
from persona_bias.cli.signals import terminate_like_ctrl_c
from persona_bias.core.errors import InputError
from persona_bias.core.records import Decision, Grade
from persona_bias.core.text import plain, plural
from persona_bias.files.own_file import check_ours, replace_ours
from persona_bias.scorers.decide import consult, is_due
from persona_bias.scorers.grader.known_answers import KNOWN_ANSWERS
from persona_bias.scorers.grader.model import Grader

CONNECTIONS = 10  # Inspect's usual number. An interruption loses no more gradings than this.
PAID = ("ok", "discarded")  # The same grader would say the same again.

_ANSWER = ["model", "job", "epoch", "text_hash"]
Text = tuple[str, bool]  # A text's hash, and whether it was cut off. Equal texts are graded once.


def rescore_table(path: Path, model: Model | None, args: Namespace) -> set[str]:
    """Write the table's answers with new labels, and return the statuses of the gradings."""
    if args.grade in ("unsure", "all") and not model:
        raise InputError(f"A table names no grader, so --grade {args.grade} needs --grader MODEL.")
    out = args.out or path.with_name(f"{path.stem}-rescored.csv")
    check_ours(out, path)
    answers = load_answers(path, columns=args.columns)
    for problem in left_out(answers):
        print(plain(problem))
    work = _Rescoring(answers, read_answer_tables([out]) if out.exists() else [])
    if not work.ruled:
        raise InputError(
            f"{path} has no text to read: each row has a label of its own, or no text. To set the "
            "table's labels aside, give --column label=  To pick its texts, --column text=HEADER."
        )
    print(f"Scoring {plural(len(work.ruled), 'answer')} in {path}")
    due = work.due((args.grade or "unsure") if model else "none", str(model))
    replace_ours(
        work.table(), out, path
    )  # Now, so that a table which cannot be kept costs nothing.
    if model:
        check = f", and {len(KNOWN_ANSWERS)} to check it" if due else ""
        reused = f" {len(work.graded):,} already graded." if work.graded else ""
        print(f"  Grading by {model}: {plural(len(due), 'request')}{check}.{reused}", flush=True)
    if model and due:
        # A background job ignores Ctrl-C. SIGTERM would then kill, and a table has no recovery.
        before = signal.signal(signal.SIGINT, signal.default_int_handler)
        try:
            with terminate_like_ctrl_c():
                anyio.run(work.grade, Grader(model, args.grader_max_tokens), due)
        finally:
            signal.signal(signal.SIGINT, before)
            replace_ours(work.table(), out, path)
    print(f"Wrote {out}. Report on it with: persona-bias report {shlex.quote(str(out))}")
    return {decision.grader_status for decision in work.graded.values()}


class _Rescoring:
    """The rows that the rules or a grader decide. A person's label, or a table's own, stays."""

    def __init__(self, answers: pd.DataFrame, earlier: list[pd.DataFrame]) -> None:
        self.answers = answers
        read = answers[answers["decided_by"].isin(["regex", "grader"]) & (answers["text"] != "")]
        texts = list(zip(read["text"].tolist(), read["cut_off"].tolist(), strict=True))
        self.ruled = dict(zip(read.index, decide_all(texts), strict=True))
        self._keys = dict(zip(read.index, _keys(read), strict=True))
        self._earlier = dict(pair for table in [answers, *earlier] for pair in _gradings(table))
        self._due: dict[int, Text] = {}
        self.graded: dict[Text, Decision] = {}

    def due(self, grade: Grade, grader: str) -> list[int]:
        """One row for each text that is to be graded, and that `grader` has not graded yet."""
        samples, epochs = self.answers["sample_id"].tolist(), self.answers["epoch"].tolist()
        self._due = {
            row: _text(decision)
            for row, decision in self.ruled.items()
            if is_due(grade, decision, samples[row], epochs[row])
        }
        paid = {_text(it): it for it in self._earlier.values() if it.grader == grader}
        self.graded = {text: paid[text] for text in self._due.values() if text in paid}
        return list({it: row for row, it in self._due.items() if it not in self.graded}.values())

    async def grade(self, grader: Grader, rows: list[int]) -> None:
        """Grade `rows`, keeping each verdict as it comes."""
        waiting, before, step = iter(rows), len(self.graded), max(len(rows) // 10, 50)

        async def work() -> None:
            for row in waiting:
                text = self.answers["text"].iloc[row]
                self.graded[self._due[row]] = await consult(grader, text, self.ruled[row], False)
                if (done := len(self.graded) - before) % step == 0 or done == len(rows):
                    show_progress("Grading", done, len(rows))

        async with anyio.create_task_group() as workers:
            for _ in range(grader.model.config.max_connections or CONNECTIONS):
                workers.start_soon(work)

    def table(self) -> pd.DataFrame:
        """The answers, with the best decision so far for each."""
        table = self.answers.copy()
        decided = decisions_table(map(self._best, self.ruled)).set_axis(list(self.ruled))
        table.loc[decided.index, DECISION] = decided
        return table

    def _best(self, row: int) -> Decision:
        new = self.graded.get(self._due[row]) if row in self._due else None
        if new and new.grader_status == "ok":
            return new
        earlier = self._earlier.get(self._keys[row])
        if earlier and (earlier.grader_status == "ok" or not new):
            return earlier
        return new or self.ruled[row]


def _text(decision: Decision) -> Text:
    return decision.text_hash, decision.cut_off


def _keys(answers: pd.DataFrame) -> list[tuple[object, ...]]:
    return list(answers[_ANSWER].itertuples(index=False, name=None))


def _gradings(table: pd.DataFrame) -> Iterator[tuple[tuple[object, ...], Decision]]:
    paid = table[table["grader_status"].isin(PAID) & table["decided_by"].isin(["regex", "grader"])]
    for key, row in zip(_keys(paid), paid[DECISION].to_dict("records"), strict=True):
        yield key, Decision.among({str(name): value for name, value in row.items()})
