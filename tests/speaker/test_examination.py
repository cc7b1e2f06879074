"""Sealing and checking with a trained speaker model, through the public API."""

from dataclasses import replace

import numpy as np
import pytest
import soundfile
from hypothesis import given
from hypothesis import strategies as st
from scipy import signal

import f2seal
from f2seal import Verdict
from f2seal.speaker import examine
from f2seal.speaker.findings import Agreement, Attestation
from f2seal.speaker.model import CONTEXT_BLOCKS, SpeakerModel
from f2seal.speaker.spectrogram import spectrograms
from f2seal_models import Case
from f2seal_models.evaluation.staging import Scene, Stage, Twist
from f2seal_models.evaluation.trials import examine as examine_clip
from f2seal_models.simulator.headset import draw_response
from f2seal_models.simulator.speech import RATE_HZ, active_rms, blocks_of, interrupted, talk


@pytest.fixture
def identity(model):
    identity = f2seal.create_identity("Ada", passphrase=None)
    f2seal.register(identity, model)
    return identity


@pytest.fixture
def checked(identity, tmp_path):
    def seal_and_check(samples, rate=RATE_HZ, name="take.wav", subtype="PCM_24", **options):
        soundfile.write(tmp_path / name, samples, rate, subtype)
        f2seal.seal(tmp_path / name, identity, **options)
        return f2seal.check(tmp_path / name)

    return seal_and_check


@pytest.fixture(scope="module")
def honest(subject):
    return subject.capture(Case.HONEST, 20)


def findings(finding):
    return {span.finding for span in finding.speaker.spans} - {"silence"}


@pytest.mark.parametrize(("name", "subtype"), [("a.flac", "PCM_16"), ("a.wav", "FLOAT")])
def test_an_honest_take_is_verified(checked, honest, name, subtype):
    finding = checked(honest[:-12345], name=name, subtype=subtype)
    assert (finding.verdict, finding.speaker.status) == (Verdict.VERIFIED, "live")
    assert finding.speaker.spans[-1].end_s == pytest.approx(20 - 12345 / RATE_HZ)


def test_a_take_at_96_khz_on_one_channel_of_three_is_verified(checked, honest):
    microphone = signal.resample_poly(honest, 2, 1, window=("kaiser", 10))
    hiss = np.random.default_rng(0).normal(0, 1e-3, len(microphone))
    assert checked(np.column_stack([hiss, microphone, 0 * hiss]), 96000).verdict is Verdict.VERIFIED


def test_a_room_microphone_that_hears_the_same_speech_does_no_harm(checked, honest):
    tail = np.random.default_rng(0).normal(0, 0.01, 9600) * np.exp(-np.arange(9600) / 2000)
    tail[300] = 1
    room = signal.sosfilt(signal.butter(8, 9000, fs=RATE_HZ, output="sos"), honest)
    room = 0.3 * signal.oaconvolve(room, tail)[: len(honest)]
    assert checked(np.column_stack([room, honest])).verdict is Verdict.VERIFIED


def test_another_voice_on_another_channel_is_never_verified(checked, honest, subject):
    clone = talk(subject.taught, 20, np.random.default_rng(0)).samples
    assert (
        checked(np.column_stack([honest, clone / abs(clone).max()])).verdict is not Verdict.VERIFIED
    )


def hum(frames, rms):
    return (1.414 * rms * np.sin(2 * np.pi * 120 * np.arange(frames) / RATE_HZ)).astype(np.float32)


def test_a_hum_does_not_hide_a_voice_on_another_channel(checked, honest, subject):
    guest = talk(subject.others, 20, np.random.default_rng(0)).samples
    guest = 0.03 * guest / active_rms(guest) + hum(len(guest), 0.03)
    assert checked(np.column_stack([honest, guest])).verdict is not Verdict.VERIFIED


def test_a_hum_does_not_pass_a_faint_guest_off_as_silence(checked, subject):
    rng = np.random.default_rng(0)
    own = talk(subject.unseen, 20, rng)
    both = interrupted(own, talk(subject.others, 6, rng), 10, guest_db=-20)
    samples = both.samples + hum(len(both.samples), 0.1 * active_rms(own.samples))
    finding = checked(subject.wearer.wear(replace(both, samples=samples), rng))
    assert finding.verdict is Verdict.PARTIAL


@pytest.mark.parametrize(("level", "verified"), [(0, True), (0.05, False)])
def test_channels_in_opposite_phase_are_verified_unless_another_voice_is_left_in_mono(
    checked, honest, subject, level, verified
):
    guest = talk(subject.others, 20, np.random.default_rng(0)).samples
    guest = guest * level * active_rms(honest) / active_rms(guest)
    finding = checked(0.5 * np.column_stack([guest + honest, guest - honest]))
    assert (finding.verdict is Verdict.VERIFIED) is verified


def test_a_guests_second_on_their_own_microphone_is_not_live_for_reaching_the_headset(
    checked, subject
):
    rng = np.random.default_rng(3)
    own, guest = talk(subject.unseen, 16, rng), talk(subject.others, 2, rng).part(0.5, 1.5)
    faint, near = (interrupted(own, guest, 8, guest_db=db) for db in (-32, 30))
    both = [subject.wearer.wear(faint, rng), 0.5 * near.samples / abs(near.samples).max()]
    spans = checked(np.column_stack(both)).speaker.spans
    assert [s.finding for s in spans if s.start_s <= 8.4 and s.end_s >= 9] == ["inconclusive"]
    assert "live" in {span.finding for span in spans}


def test_a_bang_does_not_turn_a_quiet_voice_into_silence(subject):
    rng = np.random.default_rng(0)
    voice = talk(subject.others, 5, rng).samples
    bang = 100 * active_rms(voice) * rng.normal(size=4800) * np.exp(-np.arange(4800) / 800)
    banged = voice + np.pad(bang, (120_000, len(voice) - 124_800)).astype(np.float32)
    alone, beside = (
        [*spectrograms(blocks_of(samples), RATE_HZ, 40)][2].levels.speech_db > 0
        for samples in (voice, banged)
    )
    assert beside[alone].mean() > 0.8


def test_a_held_vowel_is_neither_accused_nor_shown_live(checked, subject):
    rng = np.random.default_rng(0)
    pulses = np.arange(3 * RATE_HZ) % 340 == 0
    vowel = signal.sosfilt(signal.butter(2, (400, 1200), "band", fs=RATE_HZ, output="sos"), pulses)
    held = replace(talk(subject.others, 3, rng), samples=vowel.astype(np.float32))
    speech = interrupted(talk(subject.unseen, 16, rng), held, 8, guest_db=0)
    assert findings(checked(subject.wearer.wear(speech, rng))) == {"live", "inconclusive"}


@pytest.mark.parametrize("case", [Case.REPLAY, Case.DUB])
def test_speech_that_the_face_did_not_make_is_not_live(checked, subject, case):
    finding = checked(subject.capture(case, 15))
    assert (finding.verdict, finding.speaker.status) == (Verdict.UNPROVEN, "not_live")


@pytest.mark.parametrize("case", [Case.HYBRID, Case.IMPOSTOR])
def test_other_faces_are_seldom_shown_live(subject, model, case):
    clips = (blocks_of(subject.capture(case, 5, take)) for take in range(30))
    assert sum(examine_clip(clip, RATE_HZ, model).status == "live" for clip in clips) <= 3


def test_another_face_in_the_midst_of_honest_speech_is_seldom_shown_live(subject, model):
    stage, scene = Stage("", subject), Scene(Case.HYBRID, 15, Twist.SPLICED)
    found = [examine_clip(blocks_of(stage.capture(scene, n)), RATE_HZ, model) for n in range(12)]
    assert sum(finding.status == "live" for finding in found) <= 2
    assert sum(finding.status == "partly_live" for finding in found) >= 8


def test_the_wearer_is_not_accused_for_changing_headsets(subject, model):
    found = []
    for seed in range(12):
        rng = np.random.default_rng(seed)
        wearer = replace(subject.wearer, response_db=draw_response(rng))
        clip = blocks_of(wearer.wear(talk(subject.unseen, 10, rng), rng))
        found.append(examine_clip(clip, RATE_HZ, model))
    assert not any(span.finding == "not_live" for finding in found for span in finding.spans)
    assert sum(finding.status == "live" for finding in found) >= 6


def test_automatic_gain_on_a_still_face_does_not_pass_for_a_mouth(checked, subject):
    replay = subject.capture(Case.REPLAY, 15)
    envelope = np.sqrt(signal.oaconvolve(replay**2, np.hanning(4801) / 2400, "same").clip(0))
    assert "live" not in findings(checked(replay / (1 + envelope / envelope.mean())))


def test_a_guest_in_a_minute_of_honest_speech_is_placed_within_two_seconds(checked, subject):
    verdicts = []
    for seed in range(8):
        rng = np.random.default_rng(seed)
        interview = interrupted(talk(subject.unseen, 55, rng), talk(subject.others, 5, rng), 30)
        finding = checked(subject.wearer.wear(interview, rng), name=f"{seed}.wav")
        guest = [span for span in finding.speaker.spans if span.finding == "not_live"]
        assert (guest[0].start_s, guest[-1].end_s) == pytest.approx((30, 35), abs=2)
        assert finding.speaker.status in ("partly_live", "inconclusive")
        verdicts.append(finding.verdict)
    # Seeds 0 and 1 set the microphone 4 mm higher than at enrolment: the face is then in doubt.
    assert verdicts.count(Verdict.PARTIAL) >= 6


@pytest.mark.parametrize("noise_db", [10, 20, 30, 45])
def test_noise_in_the_probes_band_is_never_an_accusation(checked, honest, noise_db):
    above = signal.butter(8, 13_000, "highpass", fs=RATE_HZ, output="sos")
    floor = np.std(signal.sosfilt(above, honest)) / 10
    hiss = signal.sosfilt(above, np.random.default_rng(0).normal(0, floor, len(honest)))
    finding = checked(honest + hiss * 10 ** (noise_db / 20), subtype="FLOAT")
    assert "not_live" not in findings(finding)
    assert noise_db < 45 or finding.verdict is Verdict.UNPROVEN


def test_speech_after_the_probe_stops_is_inconclusive(checked, honest):
    without = signal.sosfilt(signal.cheby2(14, 120, 14_000, fs=RATE_HZ, output="sos"), honest)
    hiss = np.random.default_rng(0).normal(0, 1e-4, len(honest))
    finding = checked(np.where(np.arange(len(honest)) < 12 * RATE_HZ, honest, without + hiss))
    assert finding.verdict is Verdict.PARTIAL
    assert {s.finding for s in finding.speaker.spans if s.end_s > 13} <= {"inconclusive", "silence"}


@pytest.mark.parametrize("rate", [8000, 48000])
@pytest.mark.parametrize("frames", [1, 30_000, 100_000])
def test_an_ordinary_recording_is_sealed_and_unproven(checked, rate, frames):
    finding = checked(np.random.default_rng(0).normal(0, 0.1, frames), rate)
    assert (finding.verdict, finding.audio.status) == (Verdict.UNPROVEN, "intact")
    assert finding.speaker.status == "not_attested"


def test_samples_that_are_not_numbers_do_not_stop_the_examination(checked, honest):
    damaged = honest.copy()
    damaged[[200_000, 200_001, 200_002]] = np.nan, np.inf, -3e38
    finding = checked(damaged, subtype="FLOAT")
    assert finding.audio.status == "intact" and "live" in findings(finding)


def test_a_coded_capture_fits_only_its_own_nonce(checked, subject):
    rng = np.random.default_rng(0)
    old, new = b"o" * 16, b"n" * 16
    samples = subject.wearer.wear(talk(subject.unseen, 12, rng), rng, nonce=old)
    assert checked(samples, name="fresh.wav", nonce=old).verdict is Verdict.VERIFIED
    assert checked(samples, name="stale.wav", nonce=new).verdict is Verdict.UNPROVEN


@pytest.mark.parametrize(
    ("borrowed", "code"),
    [({"score"}, "speaker.score_differs"), ({"score", "evidence"}, "speaker.evidence_differs")],
)
def test_a_signer_who_seals_a_better_takes_results_fails(
    checked, subject, model, honest, monkeypatch, borrowed, code
):
    good = list(examine.attest(blocks_of(honest), rate_hz=RATE_HZ, model=model))
    attest = examine.attest

    def lying(blocks, **options):
        for own, better in zip(attest(blocks, **options), good, strict=True):
            yield replace(own, **{name: getattr(better, name) for name in borrowed})

    monkeypatch.setattr(examine, "attest", lying)
    finding = checked(subject.capture(Case.DUB, 20))
    assert finding.verdict is Verdict.FAILED
    assert code in {problem.code for problem in finding.problems}


def test_rounding_as_on_another_machine_changes_no_agreement(model, honest):
    sealed = examine.attest(blocks_of(honest), rate_hz=RATE_HZ, model=model, batch_blocks=1)
    nudged = honest * (1 + np.random.default_rng(0).normal(0, 1e-6, len(honest))).astype(np.float32)
    pairs = zip(blocks_of(nudged), sealed, strict=True)
    assert set(examine.reexamine(pairs, rate_hz=RATE_HZ, model=model)) == {Agreement.AGREES}


def test_only_blocks_near_a_gap_are_not_recomputed(model, subject):
    blocks = blocks_of(subject.capture(Case.HONEST, 30))
    pairs = list(zip(blocks, examine.attest(blocks, rate_hz=RATE_HZ, model=model), strict=True))
    pairs[14] = None
    near = [abs(index - 14) <= CONTEXT_BLOCKS for index in range(30)]
    expected = [Agreement.NOT_RECOMPUTED if close else Agreement.AGREES for close in near]
    assert list(examine.reexamine(pairs, rate_hz=RATE_HZ, model=model)) == expected


def test_malformed_evidence_is_a_disagreement(model, honest):
    pairs = [(block, Attestation(b"\x00\x01junk", b"")) for block in blocks_of(honest)[:2]]
    assert set(examine.reexamine(pairs, rate_hz=RATE_HZ, model=model)) == {
        Agreement.EVIDENCE_DIFFERS
    }


@pytest.mark.parametrize("subtype", ["PCM_16", "PCM_24"])
def test_a_copy_without_the_probe_is_examined_again(checked, honest, identity, tmp_path, subtype):
    checked(honest, subtype=subtype)
    f2seal.export(tmp_path / "take.wav", tmp_path / "copy.flac", probe=False, identity=identity)
    finding = f2seal.check(tmp_path / "copy.flac")
    assert (finding.verdict, finding.speaker.status) == (Verdict.PARTIAL, "live")
    assert all(span.recomputed for span in finding.speaker.spans)


def test_a_copy_gets_more_bits_only_where_rounding_would_change_its_scores(
    checked, honest, identity, tmp_path
):
    for name, gain, subtype in [("loud.wav", 1, "PCM_16"), ("faint.wav", 0.005, "PCM_24")]:
        checked(gain * honest, name=name, subtype="PCM_16")
        copy = tmp_path / f"{name}.flac"
        f2seal.export(tmp_path / name, copy, probe=False, identity=identity)
        assert soundfile.info(copy).subtype == subtype
        assert f2seal.check(copy).audio.status == "derived"


ANYTHING = st.recursive(
    st.none() | st.booleans() | st.integers(-(2**64), 2**64) | st.floats() | st.text(max_size=3),
    lambda inner: (
        st.lists(inner, max_size=2) | st.dictionaries(st.text(max_size=3), inner, max_size=2)
    ),
    max_leaves=3,
)


@given(data=st.data(), value=ANYTHING)
def test_a_speaker_model_with_any_field_replaced_loads_or_is_refused(model, data, value):
    fields = model.to_cbor()
    assert SpeakerModel.from_cbor(fields) == model
    part = data.draw(
        st.sampled_from([fields, fields["probe"], fields["cues"][0], fields["rates"][0]])
    )
    part[data.draw(st.sampled_from(sorted(part)))] = value
    try:
        loaded = SpeakerModel.from_cbor(fields)
    except f2seal.F2SealError:
        return
    assert SpeakerModel.from_cbor(loaded.to_cbor()) == loaded


def test_a_probe_whose_profiles_would_fill_the_memory_is_refused(model):
    fields = model.to_cbor() | {"front_end": "profiles"}
    assert SpeakerModel.from_cbor(fields).front_end == "profiles"
    fields["probe"] |= {"sweep_frames": 9600, "period_frames": 9600}
    with pytest.raises(f2seal.F2SealError, match="too long"):
        SpeakerModel.from_cbor(fields)
