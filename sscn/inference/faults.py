"""Why a stored file did not open, in one line."""

from pydantic import ValidationError


def reason(error: Exception) -> str:
    if isinstance(error, ValidationError):
        problem = error.errors()[0]
        key = ".".join(map(str, problem["loc"]))
        return f"{key}: {problem['msg']}" if key else problem["msg"]
    return getattr(error, "strerror", None) or str(error)
