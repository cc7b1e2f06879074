"""What can be wrong with a file. Messages name the cause; the caller adds the file's name."""


class FormatError(Exception):
    """A file that cannot be read or written as asked, worded for the user."""


class NotAudioError(FormatError):
    """Not a recording at all: a folder walk counts it and moves on."""


class DamagedError(FormatError):
    """A recording that is broken, or that different players would play differently."""


class UnsupportedError(FormatError):
    """A recording of a kind that is not parsed, or past a limit. A sidecar can cover its bytes."""


class WriteError(FormatError):
    """A write that failed or was refused. Nothing was changed."""
