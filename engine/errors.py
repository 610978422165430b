"""The errors and warnings that users see."""


class WatchfloorError(Exception):
    """A failure the user can act on. Its message is one line naming the cause and the remedy, with no post text."""


class FilterError(WatchfloorError):
    """A filter that is not understood."""


class WatchfloorWarning(UserWarning):
    """Something that makes a result weaker or incomplete, such as a rejected row or a missing model."""
