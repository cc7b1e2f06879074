"""What the harnesses share: their command line, a key to sign with, and a speaker model."""

import sys
from collections.abc import Callable, Iterable
from pathlib import Path
from random import Random

import atheris
from cryptography.hazmat.primitives.asymmetric.ed25519 import Ed25519PrivateKey

KEY = Ed25519PrivateKey.from_private_bytes(bytes(range(32)))
VECTORS = Path(__file__).parents[2] / "formats" / "vectors" / "cases"
LIMITS = ["-timeout=20", "-rss_limit_mb=1024"]


def fuzz(
    exercise: Callable[[bytes], None],
    seeds: Callable[[], Iterable[bytes]],
    max_len: int,
    mutate: Callable[[bytes, Random], bytes] = lambda data, _: data,
):
    """The first argument is a corpus, filled from `seeds` if it is empty, or a file to replay."""

    def either_way(data, max_size, seed):
        mutated = mutate(data, Random(seed)) if seed % 2 else data
        return atheris.Mutate(data, max_size) if mutated == data else mutated[:max_size]

    corpus = Path(sys.argv[1])
    if not corpus.is_file() and not any(corpus.glob("*")):
        corpus.mkdir(parents=True, exist_ok=True)
        for number, seed in enumerate(seeds()):
            (corpus / f"seed-{number}").write_bytes(seed)
    atheris.Setup(
        [sys.argv[0], f"-max_len={max_len}", *LIMITS, *sys.argv[1:]],
        exercise,
        custom_mutator=either_way,
    )
    atheris.Fuzz()


def model_without_networks():
    from f2seal.probe import Probe
    from f2seal.speaker.model import Cue, ErrorRate, SpeakerModel

    cue = Cue("voice", 0.5, 1.0, -0.5, 1.0, 2.0)
    return SpeakerModel("Ada", "compact", Probe(), b"g", b"v", (cue,), (ErrorRate("dub", 1, 9),))
