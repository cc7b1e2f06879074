"""The time grid and the rows of the echo that this engine reads."""

from f2seal.echo.cir import COLOUR_BANDS
from f2seal.speaker.findings import STEPS_PER_BLOCK

SLOTS_PER_S = 40
STEP_SLOTS = SLOTS_PER_S // STEPS_PER_BLOCK
assert STEP_SLOTS == COLOUR_BANDS  # so that every step holds the whole colour
NEAR = slice(2, 10)  # the evidence's real and imaginary parts of taps -1 to 2
PARTS = 8
GAIN = 2  # among those, the real part of tap 0: the microphone's gain as much as the face
FACE_PARTS = [part for part in range(PARTS) if part != GAIN]
