"""The one error that users see."""


class WatchfloorError(Exception):
    """A failure the user can act on. Its message is one line naming the cause and the remedy, with no post text."""


class FilterError(WatchfloorError):
    """A filter that is not understood."""
