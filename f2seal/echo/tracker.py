"""Following the probe through a capture: clock drift, dropouts, and finding it again.

The tracker makes every yes-or-no decision of the front end. Its answer, a `Lock` per block, is
sealed with the evidence, so that a checker derives the CIR without deciding anything again and
rounding on another machine cannot change the outcome.
"""

from collections import deque
from collections.abc import Iterable, Iterator
from dataclasses import dataclass, field

import numpy as np
from numpy.typing import NDArray

from f2seal.echo.acquire import number_sweeps, sight
from f2seal.echo.band import Band, Samples, Spectra, power
from f2seal.probe import sweep_signs

MAX_DRIFT = 500e-6
MAX_STRETCHES = 3  # in one block
LOOKAHEAD_BLOCKS = 3
HISTORY_S = 10.0  # of arrival times, through which the clock's line is fitted
LOST_AFTER_S = 0.3  # longer than a fricative, which can drown the probe
MIN_RUN_S = 0.5
MIN_SNR = 9.0  # of one sweep against the template
MAX_PHASE_ERROR = 1.2  # radians; a slip of one sample is about twice this
MAX_WRONG_SIGNS = 3  # in a second
TEMPLATE_MEMORY = 0.9  # per second


@dataclass(frozen=True)
class Stretch:
    """Consecutive sweeps that fill slots `slot` to `slot + count` of a block."""

    slot: int
    count: int
    start: float  # of the first sweep, in samples from the start of the block
    period: float  # in samples
    sweep: int  # the first one's place in the probe's code
    continues: bool  # no sample was lost since the stretch before

    def fits(self, band: Band) -> bool:
        """Whether its sweeps lie where its slots do."""
        return (
            0 <= self.slot < self.slot + self.count <= band.probe.sweeps_per_block
            and abs(self.start - self.slot * band.period) <= 0.75 * band.period
            and abs(self.period / band.period - 1) <= MAX_DRIFT
        )


@dataclass(frozen=True)
class Lock:
    channel: int = 0
    stretches: tuple[Stretch, ...] = ()


@dataclass
class _Run:
    """An unbroken train of sweeps, numbered by their place in the code."""

    channel: int
    first: int
    end: int  # one past the last sweep that was heard
    next: int  # the next one to look for
    origin: float  # where sweep `next` should start
    period: float
    template: Spectra
    numbers: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))
    arrivals: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))
    weights: NDArray[np.float64] = field(default_factory=lambda: np.empty(0))
    joint: tuple[int, float] | None = None  # the sweep after the last one reported, and its start

    def start_of(self, sweep: int) -> float:
        return self.origin + (sweep - self.next) * self.period

    def fit_clock(self) -> None:
        since = self.numbers - self.next
        error = self.arrivals - (self.origin + since * self.period)
        share = self.weights / self.weights.sum()
        centre = float(share @ since)
        spread = float(share @ (since - centre) ** 2)
        slope = float(share @ ((since - centre) * error)) / spread if spread else 0.0
        self.origin += float(share @ error) - slope * centre
        self.period += slope


def track(
    blocks: Iterable[Samples], band: Band, nonce: bytes | None = None
) -> Iterator[tuple[Samples, Lock]]:
    """Each one-second block, float32 (frames, channels), with where its sweeps lie."""
    tracker = _Tracker(band, nonce)
    waiting: deque[Samples] = deque()
    for block in blocks:
        tracker.hear(block)
        waiting.append(block)
        if len(waiting) > LOOKAHEAD_BLOCKS:
            yield waiting.popleft(), tracker.next_lock()
    tracker.follow(to_the_end=True)
    while waiting:
        yield waiting.popleft(), tracker.next_lock()


class _Tracker:
    def __init__(self, band: Band, nonce: bytes | None) -> None:
        self.band = band
        self.nonce = nonce
        self.slots = band.probe.sweeps_per_block
        self.lags = band.to_taps(np.array([0, -2, -1, -0.5, 0.5, 1, 2]))
        self.recent: deque[Samples] = deque(maxlen=3)
        self.heard = 0  # samples so far
        self.search_from = 0
        self.run: _Run | None = None
        self.ended: list[_Run] = []
        self.reported = 0  # blocks so far
        self.code_lead = 0  # sweeps by which the code runs ahead of the file's clock

    def hear(self, block: Samples) -> None:
        self.recent.append(block)
        self.heard += len(block)
        self.follow()

    def follow(self, *, to_the_end: bool = False) -> None:
        rate_hz = self.band.rate_hz
        while True:
            if self.run is not None:
                if self._extend(self.run):
                    return
                # The sweep in which samples were lost may be the last one heard, or the next.
                self.search_from = max(round(self.run.start_of(self.run.end + 1)), self.search_from)
                self.run.end -= 1
                self.ended.append(self.run)
                self.run = None
            self.search_from = max(self.search_from, self._oldest())
            if self.heard - self.search_from < rate_hz * (MIN_RUN_S if to_the_end else 1):
                return
            self.run = self._acquire(self.search_from, min(self.search_from + rate_hz, self.heard))
            self.search_from += round(rate_hz * (MIN_RUN_S if self.run is None else LOST_AFTER_S))

    def _oldest(self) -> int:
        return self.heard - sum(map(len, self.recent))

    def _samples(self, channel: int) -> Samples:
        return np.concatenate([block[:, channel] for block in self.recent])

    def _acquire(self, begin: int, end: int) -> _Run | None:
        band, oldest = self.band, self._oldest()
        sightings = [
            (sighting.strength, -channel, sighting.start)
            for channel in range(self.recent[0].shape[1])
            if (sighting := sight(band, self._samples(channel)[begin - oldest : end - oldest]))
        ]
        if not sightings:
            return None
        _, negated, start = max(sightings)
        samples = self._samples(-negated)
        steps = np.arange(int((end - begin - start - 2) / band.period))
        origin = begin + start
        spectra = band.spectra(samples, origin - oldest + steps * band.period)

        first = by_clock = round(origin / band.period)
        if self.nonce is not None:
            found = number_sweeps(band, spectra, self.nonce, max(by_clock + self.code_lead, 0))
            if found is None:
                return None
            first, self.code_lead = found, found - by_clock
        spectra *= sweep_signs(self.nonce, first, len(steps))[:, None]

        # The drift is the one that lets the sweeps add up in phase.
        spectra /= np.sqrt(power(spectra).sum(axis=1, keepdims=True)) + 1e-20
        direct = spectra @ self.lags[:, 0]
        turns = np.fft.fftfreq(4096) * 2 * np.pi
        plausible = np.abs(turns) <= MAX_DRIFT / 2 * band.period * band.carrier
        turn = turns[np.argmax(np.abs(np.fft.fft(direct, len(turns))) * plausible)]
        slip = -float(turn) / band.carrier
        middle = float(steps.mean())
        template = (spectra * np.exp(1j * np.outer((steps - middle) * slip, band.omega))).mean(0)
        origin -= middle * slip
        skipped = int(origin < oldest)
        first, period = first + skipped, band.period + slip
        origin += skipped * period
        return _Run(-negated, first, first, first, origin, period, template.astype(np.complex64))

    def _extend(self, run: _Run) -> bool:
        """Follow `run` through what has been heard. False when it is lost."""
        band, oldest = self.band, self._oldest()
        count = int((self.heard - 1 - band.length - run.origin) // run.period) + 1
        if count < 1:
            return True
        numbers = run.next + np.arange(count)
        starts = run.origin + np.arange(count) * run.period
        spectra = band.spectra(self._samples(run.channel), starts - oldest)
        spectra *= sweep_signs(self.nonce, run.next, count)[:, None]
        spectra /= np.sqrt(power(spectra).sum(axis=1, keepdims=True)) + 1e-20
        template = run.template / (np.linalg.norm(run.template) + 1e-20)
        match = (spectra * template.conj()) @ self.lags * band.cells
        fit, phase = power(match), np.angle(match[:, 0])
        in_place = (fit[:, 0] * band.cells > MIN_SNR) & (fit[:, 0] > 0.6 * fit.max(axis=1))
        heard = in_place & (np.abs(phase) < MAX_PHASE_ERROR)

        patience = max(round(LOST_AFTER_S * self.slots), 3)
        marks = np.concatenate([[run.end - 1], numbers[heard], [run.next + count]])
        losses = marks[:-1][np.diff(marks) > patience][:1].tolist()
        # When whole sweeps are lost, the rest arrive on time, and only their signs are wrong.
        negated = numbers[in_place & (np.abs(phase) > np.pi - MAX_PHASE_ERROR)]
        if self.nonce is not None and len(negated) >= MAX_WRONG_SIGNS:
            losses.append(negated[0])
        if losses:
            heard &= numbers <= min(losses)
        run.origin, run.next = run.start_of(run.next + count), run.next + count
        if heard.any():
            if not len(run.numbers):
                run.first = int(numbers[heard][0])
            run.end = int(numbers[heard][-1]) + 1
            kept = run.numbers >= run.next - HISTORY_S * self.slots
            delay = -phase[heard] / band.carrier
            run.numbers = np.concatenate([run.numbers[kept], numbers[heard]])
            run.arrivals = np.concatenate([run.arrivals[kept], starts[heard] + delay])
            run.weights = np.concatenate([run.weights[kept], fit[heard, 0]])
            run.fit_clock()
            latest = match[heard, 0].conj() @ spectra[heard] / heard.sum()
            run.template = TEMPLATE_MEMORY * run.template + (1 - TEMPLATE_MEMORY) * latest
        return not losses and abs(run.period / band.period - 1) < MAX_DRIFT

    def next_lock(self) -> Lock:
        band = self.band
        begin = self.reported * band.rate_hz
        self.reported += 1
        self.ended = [run for run in self.ended if run.start_of(run.end) > begin]
        channel, free = None, 0
        stretches: list[Stretch] = []
        for run in [*self.ended, *filter(None, [self.run])]:
            at_slot_0 = run.next + round((begin - run.origin) / run.period)
            slot, end = max(run.first - at_slot_0, free), min(run.end - at_slot_0, self.slots)
            if (
                end <= slot
                or run.end - run.first < MIN_RUN_S * self.slots
                or channel not in (None, run.channel)
                or len(stretches) == MAX_STRETCHES
            ):
                continue
            first, after = at_slot_0 + slot, at_slot_0 + end
            start = run.start_of(first)
            if run.joint is not None:  # meet the last block, so that the phase has no step
                start = run.joint[1] + (first - run.joint[0]) * run.period
            period = (run.start_of(after) - start) / (end - slot)
            stretch = Stretch(slot, end - slot, start - begin, period, first, run.joint is not None)
            run.joint = None
            if stretch.fits(band):
                stretches.append(stretch)
                run.joint = after, run.start_of(after)
                channel, free = run.channel, end
        return Lock(channel or 0, tuple(stretches))
