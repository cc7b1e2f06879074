"""The errors that f2seal raises on purpose. Each says what happened and what to do."""


class F2SealError(Exception):
    """Bad input or a refused request, worded for the user."""


class AlreadySealed(F2SealError):
    """The file has a seal, and sealing again was not asked for."""
