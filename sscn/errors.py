"""The one error that users are meant to read."""


class InputError(ValueError):
    """Input that cannot be used. The message names the cause, and is shown without a traceback."""
