"""Making small recordings with other programs, and asking those programs what they hear."""

import hashlib
import io
import random
import struct
import subprocess

from f2seal_formats import FormatError, open_audio, write_seal

SEAL = random.Random(0).randbytes(301)
RATE = 8000

# File name: what ffmpeg needs to make it.
KINDS = {
    "plain.wav": "",
    "extensible.wav": "-c:a pcm_s24le -ac 2 -write_bext 1",
    "float.wav": "-c:a pcm_f32le",
    "odd_size.wav": "-c:a pcm_u8 -af atrim=end_sample=20001",
    "alaw.wav": "-c:a pcm_alaw",
    "adpcm.wav": "-c:a adpcm_ms",
    "rf64.wav": "-rf64 always",
    "sony.w64": "",
    "plain.aiff": "",
    "little.aiff": "-c:a pcm_s16le",
    "ima4.aiff": "-c:a adpcm_ima_qt",
    "plain.flac": "",
    "plain.mp3": "-write_id3v1 1",
    "vorbis.ogg": "-c:a libvorbis",
    "opus.ogg": "-c:a libopus",
    "flac.oga": "-c:a flac",
    "aac.m4a": "-c:a aac",
    "alac.m4a": "-c:a alac -movflags faststart",
    "fragments.m4a": "-c:a aac -movflags empty_moov+default_base_moof -frag_duration 900000",
}


def run(*command, stdin=b""):
    return subprocess.run(command, input=stdin, capture_output=True, check=True).stdout


def ffmpeg(source, target, options=""):
    run("ffmpeg", "-v", "error", "-y", "-i", source, *options.split(), target)
    return target


def heard(path):
    """What ffmpeg plays, with its rate and layout. Empty if it plays nothing."""
    command = ["ffmpeg", "-v", "quiet", "-i", path, "-vn", "-map_metadata", "-1", "-bitexact"]
    command += ["-c:a", "pcm_f64le", "-f", "wav", "-"]
    sound = subprocess.run(command, capture_output=True, stdin=subprocess.DEVNULL).stdout
    return sound if len(sound.partition(b"data")[2]) > 4 else b""


def covered(audio):
    blocks = [(hashlib.sha256(block.data).digest(), block.frames) for block in audio.blocks()]
    return audio.format, blocks


def coverage(path):
    with open_audio(path) as audio:
        return covered(audio)


def coverage_or_refusal(path):
    try:
        return coverage(path)
    except FormatError:
        return None


def samples(path):
    with open_audio(path) as audio:
        return b"".join(block.data for block in audio.blocks())


def notes(path):
    with open_audio(path) as audio:
        return [note.kind for note in audio.notes]


def embed(path, seal=SEAL, out=None):
    before = coverage(path)

    def verify(written):
        assert covered(written) == before

    write_seal(path, io.BytesIO(seal), out=out, verify=verify)
    return out or path


def seal_of(path):
    with open_audio(path) as audio:
        stream = audio.open_seal()
        return stream and stream.read()


def chunk(name, body, size=None):
    return name + struct.pack("<I", len(body) if size is None else size) + body


def fmt(rate=RATE, channels=1, bits=16):
    size = channels * bits // 8
    return chunk(b"fmt ", struct.pack("<HHIIHH", 1, channels, rate, rate * size, size, bits))


def riff(*chunks):
    return chunk(b"RIFF", b"WAVE" + b"".join(chunks))


def box(name, body):
    return struct.pack(">I", len(body) + 8) + name + body


def noise(size, seed=1):
    return random.Random(seed).randbytes(size)
