"""The errors and warnings that users see."""

from types import UnionType


class WatchfloorError(Exception):
    """A failure the user can act on. Its message is one line naming the cause and the remedy, with no post text."""


class FilterError(WatchfloorError):
    """A filter that is not understood."""


class WatchfloorWarning(UserWarning):
    """Something that makes a result weaker or incomplete, such as a rejected row or a missing model."""


def check_type(name: str, value: object, kind: type | UnionType, in_words: str) -> None:
    """For arguments that come from a user's own program."""
    if not isinstance(value, kind):
        raise WatchfloorError(f"{name} must be {in_words}, not {type(value).__name__}.")
