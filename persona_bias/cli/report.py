"""`persona-bias report`."""

import sys
from argparse import Namespace
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import pandas as pd

from persona_bias.analysis.gate import judge
from persona_bias.analysis.load.answers import load_answers
from persona_bias.analysis.load.review import apply_reviews, read_sheet
from persona_bias.analysis.page.terminal import headlines
from persona_bias.analysis.report import Report, analyse, summary, write_judged
from persona_bias.analysis.stats.pairing import Setup, baseline_for
from persona_bias.analysis.stats.verdict import Limits
from persona_bias.core.errors import InputError
from persona_bias.files.report_folder import PAGE, check_out


@dataclass(frozen=True)
class Terms:
    """The report's options, read and checked before anything is paid for."""

    out: Path
    limits: Limits
    baseline: Report | None
    reviews: list[Path]

    @classmethod
    def of(cls, args: Namespace) -> "Terms":
        """The terms that the user typed."""
        check_out(args.out)
        if args.max_change is not None and not args.baseline:
            raise InputError("--max-change needs --baseline, the answers to measure it from.")
        for sheet in args.review or []:
            read_sheet(sheet)
        baseline = Report(load_answers(*args.baseline)) if args.baseline else None
        limits = Limits(args.max_skew, args.max_segregation, args.max_change)
        return cls(args.out, limits, baseline, args.review or [])

    def check_baseline(self, arms: list[Setup]) -> None:
        """Refuse a baseline that one of these arms could not be compared with."""
        if self.baseline:
            for arm in arms:
                baseline_for(arm, Setup.of_each(self.baseline.answers))


def main(args: Namespace) -> int:
    """Report on the given paths."""
    terms = Terms.of(args)
    return publish(load_answers(*args.paths, texts=True, columns=args.columns), terms)


def publish(
    answers: pd.DataFrame, terms: Terms, failures: Sequence[str] = (), afterword: str = ""
) -> int:
    """Write the report and print its findings. Return 1 for `failures`, or a limit not kept."""
    report = analyse(apply_reviews(answers, terms.reviews) if terms.reviews else answers)
    verdict = judge(report, terms.limits, terms.baseline, failures)
    write_judged(report, verdict, terms.out)
    print(summary(report, verdict))
    if afterword:  # It has pushed the finding out of sight.
        print(f"{afterword}\n\n{headlines(report)}")
    print(f"\nReport: {terms.out / PAGE}")
    for reason in verdict.reasons:
        print(f"persona-bias: {reason}", file=sys.stderr)
    return 1 if verdict.reasons else 0
