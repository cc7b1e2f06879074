"""The errors that f2seal raises on purpose. Each says what happened and what to do."""


class F2SealError(Exception):
    """Bad input or a refused request, worded for the user."""


class AlreadySealed(F2SealError):
    """The file has a seal, and sealing again was not asked for."""


class TimestampError(F2SealError):
    """The authority could not be reached, declined, or gave a token that does not hold."""


class DamagedTrustStore(F2SealError):
    """What the user trusts or doubts cannot be read, so no verdict can be given."""
