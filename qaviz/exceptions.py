"""The one exception that means "tell the user"; anything else is a bug."""


class QavizError(Exception):
    """Bad input or a missing resource. The message names the cause and is fit to show as is."""
