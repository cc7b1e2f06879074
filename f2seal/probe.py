"""The probe: a linear sweep, repeated, that a headset plays at the wearer's face."""

from __future__ import annotations

import hashlib
from dataclasses import dataclass
from typing import TYPE_CHECKING

from f2seal.errors import F2SealError

if TYPE_CHECKING:
    import numpy as np
    from numpy.typing import NDArray

MAX_SWEEPS_PER_S = 100
MIN_SWEEPS_PER_S = 2
MIN_TIME_BANDWIDTH = 40  # fewer range cells leave no empty ones in which to measure noise
CODE_PAGE_SWEEPS = 4096


@dataclass(frozen=True)
class Probe:
    """One period: a sweep from `start_hz` to `end_hz`, then silence until `period_frames`."""

    start_hz: float = 15_000.0
    end_hz: float = 20_000.0
    sweep_frames: int = 1200
    period_frames: int = 1200
    taper: float = 0.2  # Tukey; an untapered sweep buzzes audibly
    rate_hz: int = 48_000

    def __post_init__(self) -> None:
        if not 0 < self.rate_hz <= 384_000 or not 0 < self.sweep_frames <= self.period_frames:
            raise F2SealError("a probe needs a sample rate, and a sweep no longer than its period")
        if not all(0 < hz <= self.rate_hz / 2 for hz in (self.start_hz, self.end_hz)):
            raise F2SealError("a probe's band must lie below half its sample rate")
        if not MIN_SWEEPS_PER_S <= self.rate_hz / self.period_frames <= MAX_SWEEPS_PER_S:
            raise F2SealError(
                f"a probe must repeat {MIN_SWEEPS_PER_S} to {MAX_SWEEPS_PER_S} times a second"
            )
        if not 0 <= self.taper <= 1:
            raise F2SealError("a probe's taper must be between 0 and 1")
        if (self.high_hz - self.low_hz) * self.sweep_frames / self.rate_hz < MIN_TIME_BANDWIDTH:
            raise F2SealError("the probe's sweep is too short or too narrow to resolve an echo")

    @property
    def low_hz(self) -> float:
        return min(self.start_hz, self.end_hz)

    @property
    def high_hz(self) -> float:
        return max(self.start_hz, self.end_hz)

    @property
    def period_s(self) -> float:
        return self.period_frames / self.rate_hz

    @property
    def sweeps_per_block(self) -> int:
        return round(1 / self.period_s)

    def period(self, rate_hz: int | None = None) -> NDArray[np.float64]:
        """One period at full scale, sampled at `rate_hz` (default: the probe's own)."""
        import numpy as np

        rate_hz = rate_hz or self.rate_hz
        sweep_s = self.sweep_frames / self.rate_hz
        time_s = np.arange(round(self.period_s * rate_hz)) / rate_hz
        cycles = time_s * (self.start_hz + (self.end_hz - self.start_hz) * time_s / sweep_s / 2)
        from_edge = np.minimum(time_s, sweep_s - time_s) / sweep_s
        ramp = np.clip(from_edge / max(self.taper / 2, 1e-9), 0, 1)
        return np.asarray(np.sin(2 * np.pi * cycles) * np.sin(np.pi / 2 * ramp) ** 2)

    def signal(
        self, first_frame: int, frames: int, *, nonce: bytes | None = None
    ) -> NDArray[np.float32]:
        """`frames` samples of the endless probe at full scale, from `first_frame` on."""
        import numpy as np

        first_sweep, skipped = divmod(first_frame, self.period_frames)
        sweeps = -(-(skipped + frames) // self.period_frames)
        signs = sweep_signs(nonce, first_sweep, sweeps)
        return np.outer(signs, self.period().astype(np.float32)).ravel()[skipped : skipped + frames]


PHONE_PROBE = Probe(16_000.0, 24_000.0, sweep_frames=960, period_frames=960)  # VocalLock §5.1


def sweep_signs(nonce: bytes | None, first: int, count: int) -> NDArray[np.float32]:
    """The sign (+1 or -1) of sweeps `first` to `first + count`. A plain probe has no nonce."""
    import numpy as np

    if nonce is None:
        return np.ones(count, np.float32)
    first_page, skipped = divmod(first, CODE_PAGE_SWEEPS)
    code = b"".join(
        hashlib.shake_256(b"f2seal probe code" + page.to_bytes(8, signed=True) + nonce).digest(
            CODE_PAGE_SWEEPS // 8
        )
        for page in range(first_page, (first + count) // CODE_PAGE_SWEEPS + 1)
    )
    bits = np.unpackbits(np.frombuffer(code, np.uint8))[skipped : skipped + count]
    return np.asarray(1 - 2 * bits.astype(np.float32), np.float32)
