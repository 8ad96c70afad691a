"""Let a command that is told to end save what it has paid for."""

import signal
from collections.abc import Iterator
from contextlib import contextmanager


@contextmanager
def terminate_like_ctrl_c() -> Iterator[None]:
    """Send SIGTERM down the path of Ctrl-C, on which the work so far is written out.

    A shell's background job ignores Ctrl-C. There SIGTERM kills, and the next run recovers.
    """
    before = signal.getsignal(signal.SIGTERM)
    if signal.getsignal(signal.SIGINT) is signal.default_int_handler:
        signal.signal(signal.SIGTERM, lambda *_: signal.raise_signal(signal.SIGINT))
    try:
        yield
    finally:
        signal.signal(signal.SIGTERM, before)
