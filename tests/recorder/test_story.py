"""A newcomer's first hour, at a terminal."""

import numpy as np

import f2seal
from f2seal_models.simulator.speech import join
from recorder.rig import finish, in_terminal, plugged_in, start
from recorder.rooms import Plain, Worn, talking

ENROLL = ("enroll", "--wearer", "Grace", "--seconds", "24", "--rounds", "4")


def test_doctor_guided_enrolment_record_and_check(subject, monkeypatch, folder):
    f2seal.create_identity("Newsdesk", passphrase="open sesame")
    readings = [join(subject.taught[n::4], np.random.default_rng(n)) for n in range(4)]
    room = Worn(subject.wearer, readings[0])

    with plugged_in(room), in_terminal("doctor", "--device", "headset") as terminal:
        assert 'READY "headset"' in terminal.finish()
    saved = f2seal.Headset.saved()
    assert saved.ear is f2seal.Ear.LEFT
    assert saved.level_db < f2seal.Headset().level_db

    def read_round(terminal, number):
        terminal.wait_for(f"Round {number} of 4")
        room.put_on(readings[number - 1])
        terminal.type("\n")
        return terminal.wait_for("Good: ", "Not usable: ")

    # The headset lies on the desk for the first try, and the sitting is broken off after a round.
    worn = []
    desk = Plain()
    with (
        plugged_in(lambda played: (room if worn else desk)(played)),
        in_terminal(*ENROLL) as terminal,
    ):
        terminal.wait_for("Passphrase")
        terminal.type("open sesame\n")
        assert read_round(terminal, 1) == "Not usable: "
        worn.append(True)
        assert read_round(terminal, 1) == "Good: "
        terminal.wait_for("Take the headset right off")
        terminal.type("\x04")
        assert f2seal.read_prompts()[0] in terminal.finish(expect=130)

    monkeypatch.setenv("F2SEAL_PASSPHRASE", "open sesame")
    with plugged_in(room), in_terminal(*ENROLL) as terminal:
        terminal.wait_for("Resuming: 1 of 4")
        assert [read_round(terminal, number) for number in (2, 3, 4)] == ["Good: "] * 3
        screen = terminal.finish()
    model = f2seal.current_registration(wearer="Grace").model
    assert all(f"{rate.name}: {rate.errors} of {rate.trials}" in screen for rate in model.rates)
    wearings = f2seal.Wearings("Grace", saved)
    assert (len(wearings.kept), wearings.unused) == (4, [])
    assert f2seal.current_registration().model is None

    room.put_on(talking(subject, 25))
    take = ("record", "take.wav", "--wearer", "Grace", "--seconds", "20")
    with plugged_in(room), in_terminal(*take) as terminal:
        screen = terminal.finish()
    assert all(word in screen for word in ("Level", "Probe", 'Sealed take.wav (0:20.0) as "News'))

    finish(start("registration", "grace.f2reg", "--wearer", "Grace"))
    monkeypatch.setenv("F2SEAL_HOME", str(folder / "court"))
    answer = finish(start("check", "take.wav", "--registration", "grace.f2reg")).stdout
    assert answer.startswith(
        'VERIFIED take.wav: audio intact, sealed by "Newsdesk", spoken live by "Grace"'
    )
    assert "Freshness is not shown" not in answer
