"""How the probe is played: on which device, in which ear, how loud, and from which pitch."""

import json
from dataclasses import asdict, dataclass
from enum import StrEnum
from pathlib import Path

from f2seal.errors import F2SealError
from f2seal.keys.home import find_home
from f2seal.probe import Probe
from f2seal.recording import StrPath
from f2seal_formats import atomic_write

# Levels are in dB of full scale, at the sweep's peak.
DEFAULT_LEVEL_DB = -30.0
MIN_LEVEL_DB = -48.0
MAX_LEVEL_DB = -18.0
FADE_S = 1.0
STARTS_HZ = (15_000, 16_000)  # F²Key §5.2: the higher one is for sensitive ears
FILE_NAME = "headset.json"


class Ear(StrEnum):
    LEFT = "left"
    RIGHT = "right"

    @property
    def channel(self) -> int:
        return list(Ear).index(self)

    @property
    def other(self) -> "Ear":
        return Ear.LEFT if self is Ear.RIGHT else Ear.RIGHT


@dataclass(frozen=True)
class Headset:
    """Every path to a loudspeaker starts from one of these, so none can pass the cap."""

    device: str | None = None
    """Part of a name, or a number. None is the system's default."""
    output: str | None = None
    """Where the earphones are a device apart from the microphone."""
    ear: Ear = Ear.RIGHT
    level_db: float = DEFAULT_LEVEL_DB
    start_hz: int = STARTS_HZ[0]

    def __post_init__(self) -> None:
        if not MIN_LEVEL_DB <= self.level_db <= MAX_LEVEL_DB:
            raise F2SealError(
                f"the probe's level must be from {MIN_LEVEL_DB:.0f} to {MAX_LEVEL_DB:.0f} dB"
            )
        if self.start_hz not in STARTS_HZ:
            raise F2SealError("the probe starts at 15000 or 16000 Hz")
        if not all(isinstance(name, str | None) for name in (self.device, self.output)):
            raise F2SealError("a device's name must be text")
        object.__setattr__(self, "ear", Ear(self.ear))

    @property
    def probe(self) -> Probe:
        return Probe(start_hz=float(self.start_hz))

    @property
    def amplitude(self) -> float:
        return float(10 ** (self.level_db / 20))

    @classmethod
    def saved(cls, *, home: StrPath | None = None) -> "Headset":
        """What `save` kept, or else the defaults."""
        path = find_home(home) / FILE_NAME
        try:
            return cls(**json.loads(path.read_bytes())) if path.exists() else cls()
        except (F2SealError, TypeError, ValueError) as error:
            raise F2SealError(
                f"{path} cannot be used: {error}. Delete it, and run `f2seal doctor`."
            ) from error

    def save(self, *, home: StrPath | None = None) -> Path:
        path = find_home(home) / FILE_NAME
        path.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        with atomic_write(path, overwrite=True) as file:
            file.write(json.dumps(asdict(self), indent=2).encode() + b"\n")
        return path
