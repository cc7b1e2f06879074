"""Follow a hand in a phone's recording of its own sweep: python hand_echo.py RECORDING

The sweep here runs from 10 to 20 kHz in 0.1 s, and is followed by 0.1 s of silence.
"""

import sys

import numpy as np

from f2seal import Probe
from f2seal.echo.band import Band
from f2seal.echo.cir import derive_cir
from f2seal.echo.tracker import track
from f2seal_formats import open_audio, to_float

probe = Probe(10_000, 20_000, sweep_frames=4410, period_frames=8820, taper=0.1, rate_hz=44_100)
taps = range(45)

with open_audio(sys.argv[1]) as audio:
    band = Band(probe, audio.format.rate_hz)
    blocks = (to_float(block.data, audio.format) for block in audio.blocks())
    for second, cir in enumerate(derive_cir(track(blocks, band), band, taps=taps)):
        if cir.lock.stretches:
            moved = np.abs(cir.taps).mean(axis=0) * taps  # a far echo is fainter
            distance_cm = round(moved.argmax() * band.cell_m * 100 / 2)
            print(f"{second:3} s {distance_cm:3} cm {'#' * distance_cm}")
        else:
            print(f"{second:3} s no probe")
