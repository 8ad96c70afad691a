"""`persona-bias report`."""

import sys
from argparse import Namespace

import pandas as pd

from persona_bias.analysis.load.answers import load_answers
from persona_bias.analysis.report import check_limits, summary, write_report
from persona_bias.files.report_folder import PAGE, check_out


def main(args: Namespace) -> int:
    """Report on the given paths."""
    check_out(args.out)
    return publish(load_answers(*args.paths), args)


def publish(answers: pd.DataFrame, args: Namespace) -> int:
    """Write the report, print its table, and return 1 if an arm does not keep to the limits."""
    report = write_report(answers, args.out)
    print(f"{summary(report)}\n\nReport: {args.out / PAGE}")
    failures = check_limits(report, args.max_skew, args.max_segregation)
    for failure in failures:
        print(f"persona-bias: {failure}", file=sys.stderr)
    return 1 if failures else 0
