"""The one error that users are meant to read, and other errors in words."""


class InputError(ValueError):
    """Input that cannot be used. The message names the cause, and is shown without a traceback."""


def reason(error: Exception) -> str:
    """In one line and without a path, to follow the name of what failed."""
    from pydantic import ValidationError  # slow to import, and `sscn --help` imports this file

    if isinstance(error, ValidationError):
        problem = error.errors()[0]
        key, message = ".".join(map(str, problem["loc"])), problem["msg"].removeprefix("Value error, ")
        return f"{key}: {message}" if key else message
    return getattr(error, "strerror", None) or str(error)


def failure_text(error: Exception) -> str:
    """For whatever ended a job that nobody was watching."""
    return str(error) if isinstance(error, InputError) else f"{type(error).__name__}: {error}"
