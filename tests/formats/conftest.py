import csv
import math
import shutil
import struct
import sys
from functools import cache

import pytest

from formats.recordings import KINDS, RATE, chunk, ffmpeg, fmt, riff, run


@pytest.fixture(scope="session")
def originals(tmp_path_factory):
    """A 3.5 s rising tone with a title, as any of `KINDS`, made once."""
    folder = tmp_path_factory.mktemp("originals")
    tone = [round(9000 * math.sin(n * n / 4e4)) for n in range(RATE * 7 // 2)]
    source = folder / "source.wav"
    source.write_bytes(riff(fmt(), chunk(b"data", struct.pack(f"<{len(tone)}h", *tone))))
    options = "-fflags +bitexact -metadata title=Interview "
    return cache(lambda kind: ffmpeg(source, folder / kind, options + KINDS[kind]))


@pytest.fixture
def recording(originals, tmp_path):
    """A copy of one of `KINDS`, free to be changed."""
    return lambda kind: shutil.copyfile(originals(kind), tmp_path / kind)


@pytest.fixture(scope="session")
def odd_files(shared, tmp_path_factory):
    folder = tmp_path_factory.mktemp("odd")
    run(sys.executable, shared / "tools" / "make_odd_files.py", folder)
    with (folder / "expected.tsv").open(encoding="utf-8") as table:
        return [(folder / row["file"], row) for row in csv.DictReader(table, delimiter="\t")]
