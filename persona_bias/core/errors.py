"""The exception and the warning that users are meant to see."""


class InputError(ValueError):
    """Something that the user gave us cannot be used. The message names the cause."""


class DataWarning(UserWarning):
    """Something was left out while the answers were loaded. A report lists these first."""
