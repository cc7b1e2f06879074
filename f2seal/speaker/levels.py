"""How each slot of the speech band stands against the seconds around it. Is it speech?"""

from dataclasses import dataclass
from functools import lru_cache

import numpy as np
from numpy.typing import NDArray

Values = NDArray[np.float32]

PEAK_REACH_S = 0.5
FADING_DB = 30.0  # a second beyond that
ABOVE_FLOOR_DB = 12.0  # speech stands this far above the quietest moment nearby,
BELOW_PEAK_DB = 30.0  # and is no further than this below the loudest, as breath and echo are
LASTING_S, OVER_LASTING_DB = 0.15, 9.0  # speech peaks no further above a level that lasts so long
RINGING_DB_PER_S = 80.0  # a room dies away about so fast
BACKGROUND_SHARE = 0.1  # of the slots nearby are no louder than the background
SILENT_POWER = 1e-13
GROUPS = 8  # of neighbouring bands
FAINTEST_GROUP = 10**-3.5  # of a slot's power
# The whole band, then three parts of it: a hum hides a voice in the whole, and not from a listener.
_PARTS = range(GROUPS), (1, 2), (3, 4), (5, 6, 7)
_TO_PARTS = np.array([[group in part for group in range(GROUPS)] for part in _PARTS], np.float32)


@dataclass(frozen=True)
class Levels:
    """One block. Each is (channels, slots), and a level is from full scale."""

    own_db: Values
    peak_db: Values  # the loudest slot nearby
    speech_db: Values  # above zero where there is speech
    contrast_db: Values  # from the background to the peak
    variety_db: Values  # the SD of the spectrum's shape, in the second around
    ringing_db: Values  # what a room would still hold
    loudest_db: Values  # in all the surroundings, bangs aside

    @classmethod
    def of(cls, groups: Values, own: range, slots: int) -> "Levels":
        """Of the `own` slots among the surroundings' power, (channels, all slots, GROUPS)."""
        parts_db = 10 * np.log10(_TO_PARTS @ groups.mT)
        level_db, own_db = parts_db[:, 0], parts_db[..., own.start : own.stop]
        fading_db, dying_db = _with_distance_db(own, level_db.shape[1], slots)
        peak_db = (level_db[:, None] - fading_db).max(axis=2)
        rank = int(BACKGROUND_SHARE * level_db.shape[1])
        background_db = np.partition(level_db, rank, axis=1)[:, rank, None]

        # A bang is brief, and must not turn the voices around it into silence.
        lasting_db = _lasting_db(level_db, round(LASTING_S * slots)) + OVER_LASTING_DB
        voice_db = np.minimum(peak_db, (lasting_db[:, None] - fading_db).max(axis=2))
        floor_db = parts_db.min(axis=2, keepdims=True)
        threshold_db = np.maximum(floor_db + ABOVE_FLOOR_DB, voice_db[:, None] - BELOW_PEAK_DB)

        rows = np.full((7, len(groups), slots), 10 * np.log10(SILENT_POWER), np.float32)
        rows[:-1, :, : len(own)] = (
            own_db[:, 0],
            peak_db,
            (own_db - threshold_db).max(axis=1),
            peak_db - background_db,
            _variety_db(groups, fading_db == 0),
            (level_db[:, None] - dying_db).max(axis=2),
        )
        rows[-1] = np.minimum(level_db.max(axis=1), lasting_db.max(axis=1))[:, None]
        return cls(*rows)


def _lasting_db(level_db: Values, slots: int) -> Values:
    """The lowest level of each slot and those that follow it."""
    lasting_db = level_db.copy()
    for later in range(1, slots):
        np.minimum(lasting_db[:, :-later], level_db[:, later:], out=lasting_db[:, :-later])
    return lasting_db


def _variety_db(groups: Values, near: NDArray[np.bool_]) -> Values:
    """Each slot counts by its amplitude, so that pauses add nothing. near: (own, all slots)."""
    total = groups.sum(axis=2, keepdims=True)
    shape_db = 10 * np.log10(groups / total + FAINTEST_GROUP)
    shares = near * np.sqrt(total).mT
    shares /= shares.sum(axis=2, keepdims=True)
    variance = (shares @ shape_db**2 - (shares @ shape_db) ** 2).mean(axis=2)
    return np.asarray(np.sqrt(np.maximum(variance, 0)), np.float32)


@lru_cache(maxsize=32)
def _with_distance_db(own: range, total: int, slots: int) -> tuple[Values, Values]:
    """What a loud moment loses on its way to each slot: (own, total).

    As a peak it fades either way, so that the reference level has no steps. In a room it dies
    away, from one slot early, since one microphone may be ahead of another.
    """
    ago = np.array(own)[:, None] - np.arange(total)
    fading_db = FADING_DB * np.maximum(np.abs(ago) / slots - PEAK_REACH_S, 0) ** 2
    dying_db = np.where(ago < -1, np.inf, ago.clip(0) * RINGING_DB_PER_S / slots)
    return fading_db.astype(np.float32), dying_db.astype(np.float32)
