"""Each way in which a take goes wrong, with the loss measured against what the room gave."""

import io
import random
import resource
import subprocess
import time
from dataclasses import replace
from threading import Event

import numpy as np
import pytest
import soundfile

import f2seal
from f2seal import EventKind, SpeakerStatus, Verdict
from f2seal.recorder.dropouts import Dropouts
from f2seal.recorder.growing import wav_header
from f2seal.recorder.stream import CHUNK_FRAMES, Chunk
from f2seal_formats import AudioFormat, open_audio, write_audio
from recorder.rig import ON_HEADSET, PATIENCE_S, finish, plugged_in, run, start
from recorder.rooms import BLOCK, RATE_HZ, Paced, Plain, Tapped, Worn, talking

MAX_LOSS_S = 2.0


def playable_s(name, room):
    """By an independent player, which must give exactly what the microphone heard."""
    decode = ["ffmpeg", "-nostdin", "-v", "quiet", "-i", name, "-f", "f32le", "-"]
    samples = np.frombuffer(subprocess.run(decode, capture_output=True).stdout, "<f4")
    assert np.abs(samples - room.heard[: len(samples)]).max() <= 2**-24
    return len(samples) / RATE_HZ


def kinds(name):
    return [event.kind for event in f2seal.check(name, speaker=False).seal.events]


def kill_at(moment_s, room, name, *more):
    """The last second runs in real time, so that the recorder is not caught in a rush."""
    due = Event()
    room = Tapped(Paced(room, from_s=moment_s - 1), lambda s: s >= moment_s and due.set())
    with plugged_in(room):
        process = start("record", name, *ON_HEADSET, *more)
        assert due.wait(PATIENCE_S)
        process.kill()
        process.communicate()
    return room


def test_a_kill_at_twenty_random_moments_loses_under_two_seconds(identity):
    rng, losses_s = random.Random(0), []
    for number in range(20):
        name = f"{number}.{('wav', 'flac')[number % 2]}"
        room = kill_at(rng.uniform(2.5, 8), Plain(), name)
        kept_s = playable_s(name, room)
        losses_s.append(room.heard_s - kept_s)
        assert f2seal.seal(name, identity).duration_s == pytest.approx(kept_s, abs=0.1)
        assert f2seal.check(name).verdict is Verdict.VERIFIED
        assert kinds(name)[-1] == EventKind.RECOVERED
    print(f"lost at most {max(losses_s[::2]):.2f} s of WAV, {max(losses_s[1::2]):.2f} s of FLAC")
    assert max(losses_s) < MAX_LOSS_S
    assert not list((identity.home / "takes").iterdir())


def test_a_killed_take_is_sealed_with_its_guest_and_evidence_under_a_new_name(
    identity, model, subject, folder
):
    f2seal.register(identity, replace(model, wearer="Grace"))
    room = Worn(subject.wearer, talking(subject, 20))
    kill_at(15, room, "take.wav", "--wearer", "Grace", "--note", "at the mill")
    assert len(soundfile.read("take.wav")[0]) > 13 * RATE_HZ  # it trusts the header
    (folder / "take.wav").rename("mill.wav")
    assert "broke off" in finish(start("seal", "mill.wav")).stdout
    finding = f2seal.check("mill.wav")
    assert (finding.verdict, finding.speaker.status) == (Verdict.VERIFIED, SpeakerStatus.LIVE)
    assert finding.signer.registration.wearer == "Grace"
    assert (finding.seal.notes, finding.seal.coded_probe) == (("at the mill",), True)


def test_another_recording_under_a_killed_takes_name_gets_none_of_its_journal(identity):
    kill_at(4, Plain(), "take.wav")
    soundfile.write("take.wav", np.random.default_rng(0).normal(0, 0.1, 3 * RATE_HZ), RATE_HZ)
    assert f2seal.seal("take.wav", identity).events == ()
    assert not f2seal.check("take.wav").seal.coded_probe


def test_a_killed_take_that_was_edited_gets_none_of_its_journal(identity):
    kill_at(8, Plain(), "take.wav")
    samples = soundfile.read("take.wav", dtype="int32")[0]
    soundfile.write("cut.wav", np.delete(samples, slice(120_000, 150_000)), RATE_HZ, "PCM_24")
    assert f2seal.seal("cut.wav", identity).events == ()
    assert not f2seal.check("cut.wav").seal.coded_probe

    samples[-RATE_HZ:] = 0  # as a power cut may leave it
    soundfile.write("take.wav", samples, RATE_HZ, "PCM_24")
    f2seal.seal("take.wav", identity)
    assert f2seal.check("take.wav").seal.coded_probe


@pytest.mark.parametrize("name", ["take.wav", "take.flac"])
def test_a_full_disk_leaves_all_that_fitted(identity, name):
    room_bytes = 500_000

    def fill_up():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room_bytes, room_bytes))

    room = Tapped(Plain())
    too_big_to_seal = ["--note", "x" * 4000] * 3
    result = run(room, "record", name, *ON_HEADSET, *too_big_to_seal, expect=2, preexec_fn=fill_up)
    assert "is playable, but not sealed: writing failed" in result.stderr
    kept_s = playable_s(name, room)
    compact = io.BytesIO()
    soundfile.write(
        compact, room.heard[: round(kept_s * RATE_HZ)], RATE_HZ, "PCM_24", format=name[5:]
    )
    lost_s = (room_bytes / len(compact.getvalue()) - 1) * kept_s
    print(f"kept {kept_s:.2f} s; {lost_s:.2f} s more would have fitted")
    assert kept_s > 3 and lost_s < 0.5
    finish(start("seal", name))
    assert f2seal.check(name).audio.sealed_duration_s == pytest.approx(kept_s, abs=0.1)
    assert kinds(name)[-1] == EventKind.RECOVERED


def test_a_device_that_stalls_for_good_ends_the_take_and_seals_it(identity):
    released = Event()
    room = Tapped(Plain(), lambda seconds: seconds > 5 and released.wait())
    with plugged_in(room):
        try:
            result = finish(start("record", "take.wav", *ON_HEADSET), expect=2)
            given_s = room.heard_s
        finally:
            released.set()
    assert "stopped delivering sound" in result.stderr
    print(f"lost {(lost_s := given_s - playable_s('take.wav', room)):.2f} s")
    assert lost_s < MAX_LOSS_S
    assert kinds("take.wav")[-1] == EventKind.RECOVERED


def test_a_device_that_is_unplugged_ends_the_take_and_seals_it(identity):
    due = Event()
    room = Tapped(Paced(Plain(), from_s=4), lambda seconds: seconds > 5 and due.set())
    with plugged_in(room):
        process = start("record", "take.wav", *ON_HEADSET)
        assert due.wait(PATIENCE_S)
    assert "stopped delivering sound" in finish(process, expect=2).stderr
    print(f"lost {(lost_s := room.heard_s - playable_s('take.wav', room)):.2f} s")
    assert lost_s < MAX_LOSS_S
    assert f2seal.check("take.wav").verdict is Verdict.VERIFIED
    assert kinds("take.wav")[-1] == EventKind.RECOVERED


class Lossy:
    """A microphone that silently skips 700 frames at 5 s, and a probe that is away for 8-11 s."""

    def __init__(self):
        self._room, self._frames = Plain(), 0
        self._waiting = np.zeros(2 * BLOCK, np.float32)

    def __call__(self, played):
        seconds, self._frames = self._frames / RATE_HZ, self._frames + BLOCK
        heard = self._room(played * (not 8 <= seconds < 11))
        skipped = 700 if 5 <= seconds < 5 + BLOCK / RATE_HZ else 0
        heard, self._waiting = np.split(np.concatenate([self._waiting, heard[skipped:]]), [BLOCK])
        return heard


def test_skipped_samples_and_a_lost_probe_are_signed_with_their_times(identity):
    run(Lossy(), "record", "take.wav", *ON_HEADSET, "--seconds", 15)
    events = f2seal.check("take.wav").seal.events
    delay_s = 34 * BLOCK / RATE_HZ
    (lost,) = [event for event in events if event.kind == EventKind.PROBE_LOST]
    assert (lost.start_s - delay_s, lost.end_s - delay_s) == pytest.approx((8, 11), abs=0.3)
    dropouts = [event for event in events if event.kind == EventKind.DROPOUT]
    assert any(event.start_s - delay_s == pytest.approx(5, abs=0.1) for event in dropouts)


def test_a_stall_that_passes_is_signed_as_a_dropout(identity):
    pauses = {2: 2.0}
    plain = Tapped(Plain(), lambda seconds: time.sleep(pauses.pop(int(seconds), 0)))

    def never_catching_up(played):
        time.sleep(BLOCK / RATE_HZ * (plain.seconds > 2))
        return plain(played)

    run(never_catching_up, "record", "take.wav", *ON_HEADSET, "--seconds", 5)
    dropouts = [e for e in f2seal.check("take.wav").seal.events if e.kind == EventKind.DROPOUT]
    assert any(event.start_s < 2.2 for event in dropouts)


def test_dropouts_are_told_from_sound_that_is_only_late():
    def found(delay_s=lambda at_s: 0, flagged=(), zeros=()):
        watcher = Dropouts(RATE_HZ)
        for index in range(240):
            at_s = index * CHUNK_FRAMES / RATE_HZ
            samples = np.full(CHUNK_FRAMES, 0.1 * (index not in zeros), np.float32)
            chunk = Chunk(samples, index * CHUNK_FRAMES, at_s + delay_s(at_s), index in flagged)
            yield from ((round(e.start_s, 1), round(e.end_s, 1)) for e in watcher.before(chunk))

    assert not list(found(lambda at_s: at_s * 1e-4, zeros=range(10)))
    assert not list(found(lambda at_s: 4 - at_s if 3 < at_s < 4 else 0))
    assert list(found(lambda at_s: at_s > 3)) == [(3.0, 3.0)]
    assert list(found(flagged=[47], zeros=range(94, 117))) == [(2.0, 2.0), (4.0, 5.0)]


def test_a_microphone_of_zeros_is_called_out_and_never_verified(enrolled):
    room = Paced(np.zeros_like, from_s=3)
    result = run(room, "record", "take.wav", *ON_HEADSET, "--seconds", 5)
    assert "pure silence" in result.stderr and "pure silence" in result.stdout
    finding = f2seal.check("take.wav")
    assert finding.verdict is Verdict.UNPROVEN
    assert f2seal.Event(EventKind.PROBE_LOST, 0, 5) in finding.seal.events


def test_past_four_gibibytes_the_header_becomes_rf64(folder):
    empty, frames = io.BytesIO(), 9 * 3600 * RATE_HZ
    write_audio(empty, "wav", AudioFormat(RATE_HZ, 1, 4, "s24", None), [])
    size = len(empty.getvalue()) + 3 * frames
    with (folder / "long.wav").open("wb") as file:
        file.write(wav_header(empty.getvalue(), size, 3 * frames, 3))
        file.truncate(size)  # sparse
    with open_audio("long.wav") as audio:
        assert (audio.container, audio.format.frames, audio.notes) == ("rf64", frames, ())
    assert soundfile.info("long.wav").frames == frames
    (folder / "long.wav").unlink()
