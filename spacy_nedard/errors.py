"""The one exception that users are meant to see."""


class NedardError(ValueError):
    """A problem that the user can mend. The message gives the file, the place and the remedy."""
