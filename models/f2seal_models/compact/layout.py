"""The time grid and the rows of the echo that this engine reads."""

from f2seal.echo.cir import COLOUR_BANDS, FACE_TAPS
from f2seal.speaker.findings import STEPS_PER_BLOCK

SLOTS_PER_S = 40
STEP_SLOTS = SLOTS_PER_S // STEPS_PER_BLOCK
assert STEP_SLOTS == COLOUR_BANDS  # so that every step holds the whole colour
PARTS = 2 * len(FACE_TAPS)  # real and imaginary
GAIN = 2 * FACE_TAPS.index(0)  # the real part of tap 0: the microphone's gain as much as the face
NEAR = slice(GAIN - 2, GAIN + 6)  # taps -1 to 2
NEAR_PARTS, NEAR_GAIN = NEAR.stop - NEAR.start, GAIN - NEAR.start
