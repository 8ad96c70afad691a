"""The command line. It imports nothing heavy until a command needs it."""

import gc
import sys
import warnings
from collections.abc import Sequence
from importlib import import_module
from io import TextIOWrapper

from persona_bias.cli.parser import make_parser
from persona_bias.core.errors import DataWarning, InputError

BAD_INPUT, INTERRUPTED = 2, 130


def program() -> None:
    """The installed command, which has its process to itself."""
    # Inspect keeps every sample's objects alive, and at Python's default pace the collector spends
    # a fifth of a run walking them.
    gc.set_threshold(50_000, 20, 100)
    for stream in (sys.stdout, sys.stderr):
        if isinstance(stream, TextIOWrapper):  # A cp1252 console cannot show every model's words.
            stream.reconfigure(errors="backslashreplace")
    sys.exit(main())


def main(argv: Sequence[str] | None = None) -> int:
    """Run one command, and return its exit code."""
    args = make_parser().parse_args(argv)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("ignore", DataWarning)  # The report prints them.
            return int(import_module(f"{__name__}.{args.command}").main(args))
    except InputError as error:
        print(f"persona-bias: {error}", file=sys.stderr)
        return BAD_INPUT
    except KeyboardInterrupt:
        advice = "What was paid for is saved. To go on from there, type the same command."
        print(f"persona-bias: Interrupted. {advice}", file=sys.stderr)
        return INTERRUPTED
