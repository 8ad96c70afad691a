"""Tell the user how their job file was read, before anything is paid for."""

from argparse import Namespace

from persona_bias.core.text import plain
from persona_bias.tasks.jobs import reading_of


def describe_jobs(args: Namespace) -> list[str]:
    """The lines that say which columns of the job file are used. One of our lists has none."""
    return [plain(line) for line in reading_of(args.jobs or "paper", args.columns)]
