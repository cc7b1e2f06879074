import json
import os
import pty
import shutil
import signal
import subprocess
import sys
from dataclasses import replace
from threading import Event

import numpy as np
import pytest
import soundfile

import f2seal
from core.authorities import serving
from f2seal import EventKind, SpanFinding, SpeakerStatus, Verdict
from local_authority import LocalAuthority
from recorder.rig import ON_HEADSET, PATIENCE_S, finish, in_terminal, plugged_in, run, start
from recorder.rooms import RATE_HZ, Filtered, Paced, Plain, Tapped, Worn, hall, talking


def record(room, name, seconds, *more, **options):
    return run(room, "record", name, *ON_HEADSET, "--seconds", seconds, *more, **options)


@pytest.mark.parametrize("name", ["take.wav", "take.flac"])
def test_without_an_enrolment_every_sample_is_kept_and_sealed(identity, name):
    room = Tapped(Plain())
    record(room, name, 4.50002, "--note", "first take")
    samples, rate_hz = soundfile.read(name, dtype="float32")
    assert (len(samples), rate_hz) == (216_001, RATE_HZ)
    assert np.abs(samples - room.heard[: len(samples)]).max() <= 2**-24
    finding = f2seal.check(name)
    assert finding.verdict is Verdict.VERIFIED
    assert finding.speaker.status is not SpeakerStatus.LIVE
    assert (finding.seal.notes, finding.seal.coded_probe) == (("first take",), True)
    assert {event.kind for event in finding.seal.events} <= {EventKind.DROPOUT}  # under load
    assert not list((identity.home / "takes").iterdir())


def test_the_probe_fades_in_at_the_saved_level_and_pitch_in_one_ear(identity):
    f2seal.Headset(level_db=-40, start_hz=16_000).save()
    room = Tapped(Plain())
    record(room, "left.wav", 3)
    played = np.trim_zeros(room.played, "f")
    assert np.abs(played[: RATE_HZ // 10]).max() < 0.0012
    assert np.abs(played).max() == pytest.approx(0.01, rel=0.01)
    spectrum = np.abs(np.fft.rfft(played[RATE_HZ : 2 * RATE_HZ] * np.hanning(RATE_HZ))) ** 2
    assert spectrum[:15_800].sum() < 1e-3 * spectrum.sum()

    room = Tapped(Plain())
    run(room, "record", "right.wav", "--device", "headset", "--seconds", 2)
    assert not room.played.any()


def test_a_take_is_stamped_as_it_is_sealed(identity, folder, monkeypatch):
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    with serving(LocalAuthority(folder / "tsa")) as tsa:
        assert "Stamped" in record(Plain(), "take.wav", 1, "--tsa", tsa.url).stdout
    f2seal.TrustStore().add_root(*f2seal.read_roots(tsa.root))
    assert f2seal.check("take.wav").time.status is f2seal.TimeStatus.STAMPED


def test_no_setting_passes_the_cap(identity):
    with pytest.raises(f2seal.F2SealError, match="level must be"):
        f2seal.Headset(level_db=-17)
    (identity.home / "headset.json").write_text('{"level_db": 0}')
    room = Tapped(Plain())
    assert "level must be" in record(room, "take.wav", 1, expect=2).stderr
    assert room.seconds == 0


def test_loudspeakers_stop_the_probe_but_not_the_take(identity):
    room = Tapped(Filtered(Plain(), hall()))
    assert "loudspeakers" in record(Paced(room, from_s=4), "take.wav", 9).stdout
    assert room.played[: 3 * RATE_HZ].any()
    assert not room.played[8 * RATE_HZ :].any()
    finding = f2seal.check("take.wav")
    assert finding.audio.sealed_duration_s == 9
    assert any(e.kind == EventKind.PROBE_LOST and e.end_s == 9 for e in finding.seal.events)


def test_an_old_genuine_capture_played_into_the_microphone_is_not_live(enrolled, subject):
    record(Worn(subject.wearer, talking(subject, 15)), "old.wav", 14)
    assert f2seal.check("old.wav").speaker.status is SpeakerStatus.LIVE
    old = soundfile.read("old.wav", dtype="float32")[0]

    # With the earphone covered, and with this take's probe coming through beside the old one.
    for name, gain in (("covered.wav", 0.0), ("mixed.wav", 0.06), ("drowned.wav", 0.5)):
        record(Plain(gain, hiss=1e-5, sound=old), name, 10)
        finding = f2seal.check(name)
        assert finding.verdict is Verdict.UNPROVEN
        assert SpanFinding.LIVE not in {span.finding for span in finding.speaker.spans}


def test_a_take_made_before_enrolling_can_be_examined_after(identity, model, subject):
    record(Worn(subject.wearer, talking(subject, 15)), "take.wav", 14)
    f2seal.register(identity, model)
    assert f2seal.seal("take.wav", identity, again=True).speaker.status is SpeakerStatus.LIVE
    assert f2seal.check("take.wav").verdict is Verdict.VERIFIED


def test_edited_audio_does_not_inherit_the_takes_nonce(identity, folder):
    record(Plain(), "take.wav", 2)
    edited = bytearray((folder / "take.wav").read_bytes())
    edited[200_000] ^= 1
    (folder / "take.wav").write_bytes(edited)
    f2seal.seal("take.wav", identity, again=True, sidecar=True)
    assert not f2seal.check("take.wav", seal="take.wav.f2seal").seal.coded_probe


def test_a_model_that_does_not_run_costs_only_the_evidence(identity, model):
    f2seal.register(identity, replace(model, verifier=model.generator))
    assert "could not be examined" in record(Plain(), "take.wav", 4).stdout
    finding = f2seal.check("take.wav", speaker=False)
    assert (finding.verdict, finding.audio.sealed_duration_s) == (Verdict.VERIFIED, 4)
    assert EventKind.RECOVERED not in {event.kind for event in finding.seal.events}


@pytest.mark.parametrize("ending", ["enter", signal.SIGINT, signal.SIGTERM, signal.SIGHUP])
def test_a_key_or_a_signal_ends_the_take_and_seals_it(identity, ending):
    room = Paced(Plain(), from_s=1)
    with plugged_in(room), in_terminal("record", "take.wav", *ON_HEADSET) as terminal:
        terminal.wait_for("dB above the noise")
        if ending == "enter":
            terminal.type("\n")
        else:
            terminal.process.send_signal(ending)
        assert "Sealed take.wav" in terminal.finish()
    finding = f2seal.check("take.wav")
    assert finding.verdict is Verdict.VERIFIED
    assert EventKind.RECOVERED not in {event.kind for event in finding.seal.events}


def test_a_take_in_progress_is_not_sealed_and_survives_being_deleted(identity, folder):
    begun = Event()
    room = Tapped(Paced(Plain(), from_s=2), lambda seconds: seconds > 4 and begun.set())
    with plugged_in(room):
        process = start("record", "take.wav", *ON_HEADSET)
        assert begun.wait(PATIENCE_S)
        with pytest.raises(f2seal.F2SealError, match="still being recorded"):
            f2seal.seal("take.wav", identity, sidecar=True)
        (folder / "take.wav").unlink()
        process.terminate()
        finish(process)
    assert f2seal.check("take.wav").audio.sealed_duration_s > 3


@pytest.mark.parametrize("name_taken", [True, False])
def test_a_take_survives_the_loss_of_its_folder_or_its_name(identity, folder, name_taken):
    begun, day = Event(), folder / "day"
    day.mkdir()
    room = Tapped(Paced(Plain(), from_s=2), lambda seconds: seconds > 4 and begun.set())
    with plugged_in(room):
        process = start("record", "day/take.wav", *ON_HEADSET)
        assert begun.wait(PATIENCE_S)
        shutil.rmtree(day)
        if name_taken:
            day.mkdir()
            (day / "take.wav").write_bytes(b"precious")
        process.terminate()
        kept = "day/take-2.wav" if name_taken else "day/take.wav"
        assert f"Sealed {kept}" in finish(process).stdout
    assert f2seal.check(kept).seal.coded_probe
    assert not name_taken or (day / "take.wav").read_bytes() == b"precious"


def test_a_flac_is_sealed_though_its_terminal_was_closed(identity):
    begun = Event()
    room = Tapped(Paced(Plain(), from_s=2), lambda seconds: seconds > 4 and begun.set())
    ours, theirs = pty.openpty()
    with plugged_in(room):
        process = start("record", "take.flac", *ON_HEADSET, stdout=theirs, stderr=theirs)
        os.close(theirs)
        assert begun.wait(PATIENCE_S)
        os.close(ours)
        process.send_signal(signal.SIGHUP)
        process.wait(PATIENCE_S)
    assert f2seal.check("take.flac").verdict is Verdict.VERIFIED


@pytest.mark.parametrize(
    ("arguments", "message"),
    [
        ("old.wav", "never overwritten"),
        ("new.mp3", "name it .wav or .flac"),
        ("nowhere/new.wav", "no folder"),
        ("new.wav --seconds 0", "more than 0 s"),
        ("new.wav --device gramophone", 'no microphone named "gramophone"'),
        ("new.wav --wearer Grace", "no registration for Grace"),
        ("new.wav --device headset", "no terminal to ask for the passphrase"),
    ],
)
def test_what_would_fail_is_refused_before_anything_is_played(folder, arguments, message):
    f2seal.create_identity("Ada", passphrase="open sesame")
    (folder / "old.wav").write_bytes(b"precious")
    room = Tapped(Plain())
    assert message in run(room, "record", *arguments.split(), expect=2).stderr
    assert room.seconds == 0
    assert [path.read_bytes() for path in folder.glob("*.*")] == [b"precious"]


@pytest.mark.parametrize(
    ("absence", "advice"),
    [
        ("sys.modules['sounddevice'] = None", "pip install '.[record]'"),
        ("import ctypes.util; ctypes.util.find_library = lambda name: None", "libportaudio2"),
    ],
)
def test_a_missing_library_is_named_with_its_install_line(absence, advice):
    script = f"import sys; {absence}; from f2seal_cli.main import main; main()"
    result = subprocess.run(
        [sys.executable, "-c", script, "doctor"], capture_output=True, text=True
    )
    assert result.returncode == 2
    assert advice in result.stderr


def test_monitor_warns_after_a_run_of_denials_and_saves_nothing(enrolled, subject, folder):
    worn = Worn(subject.wearer, talking(subject, 20))
    changes = {15: talking(subject, 25, face_moves=False), 35: talking(subject, 20, seed=1)}

    def change_speaker(seconds):
        if speech := changes.pop(int(seconds), None):
            worn.put_on(speech)

    before = set(folder.rglob("*"))
    result = run(Tapped(worn, change_speaker), "monitor", *ON_HEADSET, "--seconds", 50, "--json")
    assert set(folder.rglob("*")) == before
    lines = [json.loads(line) for line in result.stdout.splitlines()]
    assert [line["end"] for line in lines] == list(range(5, 55, 5))
    assert "live" in [line["finding"] for line in lines[:3]]
    assert [line["finding"] for line in lines[4:7]] == ["not_live"] * 3
    assert not any(line["warning"] for line in lines[:5])
    assert lines[6]["warning"]
    assert not lines[-1]["warning"]
