"""Small recordings, and ways to take their seals apart."""

import io
import subprocess
import wave

import numpy as np
from click.testing import CliRunner

import f2seal
from f2seal.wire.cose import Envelope
from f2seal.wire.stream import CONTENT_TYPE, read_seals, write_seal
from f2seal_cli.group import cli

RATE = 8000


def noise(seconds, seed=0, rate=RATE, level=3000):
    return np.random.default_rng(seed).normal(0, level, round(seconds * rate)).astype("<i2")


def write_wav(path, samples, rate=RATE):
    with wave.open(str(path), "wb") as file:
        file.setnchannels(1 if samples.ndim == 1 else samples.shape[1])
        file.setsampwidth(2)
        file.setframerate(rate)
        file.writeframes(samples.astype("<i2").tobytes())
    return path


def decode(path):
    """16-bit samples, by another program."""
    return np.frombuffer(ffmpeg("-i", path, "-map", "0:a:0", "-f", "s16le", "-"), "<i2")


def ffmpeg(*arguments):
    command = ["ffmpeg", "-nostdin", "-v", "error", "-y", *map(str, arguments)]
    return subprocess.run(command, check=True, capture_output=True).stdout


def run(*arguments, expect=0):
    """What the command printed, on either stream."""
    result = CliRunner().invoke(cli, list(map(str, arguments)), catch_exceptions=False)
    assert result.exit_code == expect, result.output
    return result.output


def codes(finding):
    return [problem.code.value for problem in finding.problems]


def sidecar(path):
    return path.with_name(path.name + ".f2seal")


def seal_bytes(path):
    out = path.with_name("extracted")
    f2seal.extract_seal(path, out)
    data = out.read_bytes()
    out.unlink()
    return data


def parts(data):
    """The envelope, held blocks and leaves of the newest seal."""
    seal = next(read_seals(io.BytesIO(data)))
    return seal.envelope, seal.held, list(seal.stored_leaves())


def assemble(envelope, held, leaves):
    stream = io.BytesIO()
    write_seal(stream, envelope, held, leaves)
    return stream.getvalue()


def signed(payload, identity):
    return Envelope.sign(payload, content_type=CONTENT_TYPE, key=identity.key)
