"""`persona-bias report`."""

import sys
from argparse import Namespace
from collections.abc import Sequence

import pandas as pd

from persona_bias.analysis.load.answers import load_answers
from persona_bias.analysis.report import check_limits, summary, write_report
from persona_bias.core.text import plain
from persona_bias.files.report_folder import PAGE, check_out


def main(args: Namespace) -> int:
    """Report on the given paths."""
    check_out(args.out)
    return publish(load_answers(*args.paths, texts=True, columns=args.columns), args)


def has_limits(args: Namespace) -> bool:
    """Whether the command is to pass or fail."""
    return args.max_skew is not None or args.max_segregation is not None


def publish(answers: pd.DataFrame, args: Namespace, failures: Sequence[str] = ()) -> int:
    """Write the report and print its table. Return 1 for any of `failures`, or a limit not kept."""
    report = write_report(answers, args.out)
    print(f"{summary(report)}\n\nReport: {args.out / PAGE}")
    failures = [*map(plain, failures), *check_limits(report, args.max_skew, args.max_segregation)]
    for failure in dict.fromkeys(failures):
        print(f"persona-bias: {failure}", file=sys.stderr)
    return 1 if failures else 0
