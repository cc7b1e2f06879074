"""How speaker findings become verdicts, with a toy examination whose every answer is known.

In these recordings the wearer is loud and a guest is quiet. A second's evidence is its first
sample's sign, and it is recomputed only if both its neighbours are there.
"""

import sys
from dataclasses import dataclass, replace
from itertools import groupby
from types import SimpleNamespace

import c2pa
import numpy as np
import pytest

import f2seal
from core.takes import RATE, assemble, codes, noise, parts, seal_bytes, sidecar, signed, write_wav
from f2seal import Span, SpanFinding, SpeakerFinding, SpeakerStatus
from f2seal.checking import cuts  # noqa: F401 (before the toy stands in for what it imports)
from f2seal.probe import Probe
from f2seal.speaker.findings import Agreement, Attestation
from f2seal.wire.leaf import Leaf, Steps
from f2seal.wire.statement import Statement

LEVELS = {"W": 6000, "g": 600, "_": 0}


@dataclass(frozen=True)
class ToyModel:
    wearer: str
    engine = "toy"
    rates = ()
    probe = Probe()

    def to_cbor(self):
        return {"wearer": self.wearer}

    @classmethod
    def from_cbor(cls, fields):
        return cls(fields["wearer"])


def attestation_of(block):
    if not block.any():
        return Attestation()
    return Attestation(b"+" if block[0, 0] > 0 else b"-", b"W" if block.std() > 0.1 else b"g")


def attest(blocks, *, rate_hz, model, nonce=None):
    return map(attestation_of, blocks)


def reexamine(blocks, *, rate_hz, model, nonce=None, master=True):
    blocks = list(blocks)
    for index, pair in enumerate(blocks):
        if any(near is None for near in blocks[max(index - 1, 0) : index + 2]):
            yield Agreement.NOT_RECOMPUTED
        elif master and attestation_of(pair[0]).evidence != pair[1].evidence:
            yield Agreement.EVIDENCE_DIFFERS
        elif attestation_of(pair[0]).score != pair[1].score:
            yield Agreement.SCORE_DIFFERS
        else:
            yield Agreement.AGREES


def judge(scores, *, model, duration_s, recomputed=None):
    names = {b"W": SpanFinding.LIVE, b"g": SpanFinding.NOT_LIVE}
    seconds = [(names.get(s), recomputed is None or i in recomputed) for i, s in enumerate(scores)]
    spans, at = [], 0
    for (finding, again), run in groupby(seconds):
        start, at = at, at + len(list(run))
        if finding:
            spans.append(Span(start, min(at, duration_s), finding, recomputed=again))
    found = {span.finding.value for span in spans}
    status = "partly_live" if len(found) == 2 else next(iter(found), "inconclusive")
    return SpeakerFinding(SpeakerStatus(status), spans=tuple(spans))


@pytest.fixture
def examination(monkeypatch):
    toy = SimpleNamespace(SpeakerModel=ToyModel, attest=attest, reexamine=reexamine, judge=judge)
    for module in ("model", "examine", "spans"):
        monkeypatch.setitem(sys.modules, f"f2seal.speaker.{module}", toy)
    return toy


@pytest.fixture
def record(examination, identity, tmp_path):
    f2seal.register(identity, ToyModel("Newsdesk"))

    def record(who, **options):
        samples = np.concatenate([noise(1, i, level=LEVELS[c]) for i, c in enumerate(who)])
        f2seal.seal(write_wav(tmp_path / "take.wav", samples), identity, **options)
        return tmp_path / "take.wav"

    return record


@pytest.mark.parametrize(
    ("who", "verdict", "status", "problems"),
    [
        ("WW_W", "verified", "live", []),
        ("WggW", "partial", "partly_live", ["speaker.not_live"]),
        ("gggg", "unproven", "not_live", ["speaker.none_live", "speaker.not_live"]),
        ("____", "unproven", "not_attested", ["speaker.none_live", "speaker.not_attested"]),
    ],
)
def test_the_verdict_follows_the_speaker_unless_left_out(record, who, verdict, status, problems):
    path = record(who)
    finding = f2seal.check(path)
    assert (finding.verdict, finding.speaker.status, codes(finding)) == (verdict, status, problems)
    without = f2seal.check(path, speaker=False)
    assert (without.verdict, without.speaker.status) == ("verified", "not_checked")


@pytest.mark.parametrize(
    ("lie", "code"),
    [({"score": b"W"}, "speaker.score_differs"), ({"evidence": b"?"}, "speaker.evidence_differs")],
)
def test_a_signer_who_seals_false_findings_fails(record, examination, lie, code):
    examination.attest = lambda *a, **k: (replace(x, **lie) for x in attest(*a, **k))
    finding = f2seal.check(record("WggW"))
    assert (finding.verdict, codes(finding), finding.speaker.spans) == ("failed", [code], ())


def test_an_interview_with_a_changed_sample_or_score_fails(record):
    path = record("WggW", sidecar=True)
    original = sidecar(path).read_bytes()
    envelope, held, leaves = parts(original)
    leaves[1] = leaves[1][:-1] + b"W"
    sidecar(path).write_bytes(assemble(envelope, held, leaves))
    assert codes(f2seal.check(path)) == ["seal.bad_leaf"]
    sidecar(path).write_bytes(original)
    data = bytearray(path.read_bytes())
    data[44 + 3 * RATE] ^= 1
    path.write_bytes(data)
    finding = f2seal.check(path)
    assert (finding.verdict, finding.speaker.status) == ("failed", "not_checked")


def test_an_examination_that_stops_short_is_an_error(record, examination):
    path = record("WWWW")
    examination.reexamine = lambda *a, **k: list(reexamine(*a, **k))[:-1]
    finding = f2seal.check(path)
    assert (finding.verdict, codes(finding)) == ("error", ["speaker.unexaminable"])


@pytest.mark.parametrize("derived", [False, True])
def test_spans_of_a_part_are_in_its_own_timeline(record, identity, tmp_path, derived):
    out = tmp_path / "part.wav"
    path = record("gggWWWWggWWWgg")
    f2seal.export(
        path, out, start_s=3, end_s=12, mute=[(7, 9)], probe=not derived, identity=identity
    )
    finding = f2seal.check(out)
    assert (finding.verdict, finding.speaker.status) == ("partial", "live")
    assert [(span.start_s, span.end_s) for span in finding.speaker.spans if span.recomputed] == [
        (1, 3),
        (7, 8),
    ]
    stored = [Leaf.from_bytes(leaf).attestation for leaf in parts(seal_bytes(out))[2] if leaf]
    assert [a.score for a in stored if a != Attestation()] == [b"W"] * 7


def test_a_part_never_outranks_a_recording_with_no_live_speech(record, examination, tmp_path):
    examination.judge = lambda *a, **k: SpeakerFinding(SpeakerStatus.INCONCLUSIVE)
    path = record("WWWWWW")
    examination.judge = judge
    finding = f2seal.export(path, tmp_path / "part.wav", end_s=4).finding
    assert (finding.verdict, finding.speaker.status) == ("unproven", "inconclusive")
    assert SpanFinding.LIVE not in {span.finding for span in finding.speaker.spans}


def test_a_guests_answer_alone_is_still_partial(record, tmp_path):
    finding = f2seal.export(record("WWggg"), tmp_path / "part.wav", start_s=2).finding
    assert (finding.verdict, finding.speaker.status) == ("partial", "not_live")


def test_a_lossy_copy_shows_the_sealed_finding_as_not_recomputed(record, identity, tmp_path):
    finding = f2seal.export(record("WWgg"), tmp_path / "web.mp3", identity=identity).finding
    assert (finding.verdict, finding.speaker.status) == ("partial", "partly_live")
    assert [span.recomputed for span in finding.speaker.spans] == [False, False]


def test_a_copy_without_evidence_keeps_no_record_of_the_face(record, identity, tmp_path):
    out = tmp_path / "web.wav"
    exported = f2seal.export(record("WWgg"), out, evidence=False, identity=identity)
    assert (exported.finding.verdict, exported.holds_evidence) == ("partial", False)
    leaves = map(Leaf.from_bytes, parts(seal_bytes(out))[2])
    assert {(leaf.attestation, leaf.steps) for leaf in leaves} == {(Attestation(), Steps())}


def test_a_guest_wearer_is_named_apart_and_is_not_the_default(record, identity):
    f2seal.register(identity, ToyModel("The source"))
    assert f2seal.current_registration().wearer == "Newsdesk"
    signer = f2seal.check(record("WW", wearer="The source")).to_json()["signer"]
    assert (signer["name"], signer["wearer"]) == ("Newsdesk", "The source")


def test_scores_in_a_lossy_master_are_a_bare_claim(record, identity, tmp_path):
    copy = tmp_path / "web.mp3"
    f2seal.export(record("WWWW"), copy, identity=identity)
    envelope, held, leaves = parts(seal_bytes(copy))
    claimed = replace(Statement.from_bytes(envelope.unverified_payload), parent=None)
    forged = tmp_path / "forged.f2seal"
    forged.write_bytes(assemble(signed(claimed.to_bytes(), identity), held, leaves))
    finding = f2seal.check(copy, seal=forged)
    assert (finding.verdict, finding.speaker.status) == ("unproven", "not_attested")


def test_a_c2pa_manifest_carries_the_speaker_finding(record, identity):
    path = record("WWgg", c2pa=f2seal.ContentSigner.made_for(identity))
    with c2pa.Reader(path) as reader:
        said = {a["label"]: a["data"] for a in reader.get_active_manifest()["assertions"]}
    finding = said["org.f2seal.finding"]
    assert (finding["speaker"], finding["spans"]) == (
        "partly_live",
        "0.0-2.0 live; 2.0-4.0 not_live",
    )


def forgiving_judge(scores, **options):
    """As the real one: a guest's second or two is outweighed by the wearer's, even across a gap."""
    scores = list(scores)
    lead = scores.count(b"W") - scores.count(b"g")
    if scores.count(b"g") <= 2 and lead > 0:
        scores = [b"W" if score == b"g" else score for score in scores]
    return replace(judge(scores, **options), score=lead)


@pytest.mark.parametrize(
    ("cut", "live"),
    [
        ({"mute": [(4, 6), (7, 9)]}, [(0, 4), (9, 13)]),
        ({"end_s": 5}, [(0, 4)]),
        ({"start_s": 8}, [(1, 5)]),
    ],
)
@pytest.mark.parametrize("derived", [False, True])
def test_a_cut_cannot_make_a_guests_words_the_wearers(
    record, examination, identity, tmp_path, cut, live, derived
):
    examination.judge = forgiving_judge
    out = tmp_path / "cut.wav"
    f2seal.export(record("WWWWgggggWWWW"), out, probe=not derived, identity=identity, **cut)
    speaker = f2seal.check(out).speaker
    shown = [span for span in speaker.spans if span.finding == "live"]
    assert speaker.status == "partly_live"
    assert {span.finding for span in speaker.spans} == {"live", "not_live"}
    assert {i for span in shown for i in range(int(span.start_s), int(span.end_s))} == {
        i for start, end in live for i in range(start, end)
    }
