"""The one exception that users are meant to see."""


class InputError(ValueError):
    """Something that the user gave us cannot be used. The message names the cause."""
