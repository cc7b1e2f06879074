"""Fuzz the container parsers and the code that embeds a seal. Needs atheris.

python tests/fuzz/fuzz_containers.py CORPUS [SEED_FOLDER...] -max_total_time=600

Other options are libFuzzer's. An empty CORPUS is first filled with short recordings made by ffmpeg.
"""

import pkgutil
import subprocess
import sys
from importlib import import_module
from itertools import islice
from pathlib import Path

import atheris

with atheris.instrument_imports(include=["f2seal_formats"]):
    import f2seal_formats

    for module in pkgutil.iter_modules(f2seal_formats.__path__):
        import_module(f"f2seal_formats.{module.name}")

from f2seal_formats import FormatError, to_float
from f2seal_formats.ogg_pages import Page, read_pages
from f2seal_formats.recognise import parse
from f2seal_formats.region import Region

sys.path.append(str(Path(__file__).parents[1]))
from formats.recordings import KINDS

SEAL = b"not a real seal"
MAX_BLOCKS = 20  # a few bytes can honestly declare hours
DEFAULTS = ["-max_len=12000", "-timeout=10", "-rss_limit_mb=1024"]


def covered(audio):
    return audio.format, list(islice(audio.blocks(), MAX_BLOCKS))


def sealed(audio):
    return Region.join(audio.with_seal(Region.of_bytes(SEAL))).whole("the sealed file")


def exercise(data):
    """Any file is refused with a `FormatError`, or keeps its audio when it is sealed."""
    try:
        if data.startswith(b"OggS") and len(data) % 4:  # or few changes would pass the checksums
            data = b"".join(
                item._replace(crc_error=0).pack() if isinstance(item, Page) else item.whole("junk")
                for item in read_pages(Region.of_bytes(data))
            )
        audio = parse(Region.of_bytes(data))
        before = covered(audio)
        audio.tags()
        if stream := audio.open_seal():
            stream.read()
        if audio.lossless:
            to_float(audio.read_frames(3, 100), audio.format)
        output = sealed(audio)
    except FormatError:
        return
    again = parse(Region.of_bytes(output))
    assert covered(again) == before
    assert again.open_seal().read() == SEAL


def make_seeds(folder):
    folder.mkdir(parents=True, exist_ok=True)
    for kind, options in KINDS.items():
        command = "ffmpeg -v error -f lavfi -i sine=r=8000:d=0.15 -metadata title=T " + options
        subprocess.run([*command.split(), folder / kind], check=True)
        audio = parse(Region.of_bytes((folder / kind).read_bytes()))
        (folder / f"sealed_{kind}").write_bytes(sealed(audio))


if __name__ == "__main__":
    corpus = Path(sys.argv[1])
    if not corpus.is_file() and not any(corpus.glob("*")):
        make_seeds(corpus)
    atheris.Setup([sys.argv[0], *DEFAULTS, *sys.argv[1:]], exercise)
    atheris.Fuzz()
