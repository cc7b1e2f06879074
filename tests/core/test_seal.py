import subprocess
import sys
import tracemalloc
from concurrent.futures import ThreadPoolExecutor

import pytest

import f2seal
from core.takes import (
    assemble,
    codes,
    decode,
    ffmpeg,
    noise,
    parts,
    seal_bytes,
    sidecar,
    write_wav,
)
from f2seal import F2SealError


def test_a_copy_or_a_sidecar_leaves_the_original_as_it_was(take, identity, tmp_path):
    before = take.read_bytes()
    copy = f2seal.seal(take, identity, out=tmp_path / "copy.wav")
    assert f2seal.seal(take, identity, sidecar=True).path == sidecar(take)
    assert take.read_bytes() == before
    assert f2seal.check(copy.path).seal.place == "embedded"
    assert f2seal.check(take).seal.place == "sidecar"
    assert (decode(copy.path) == decode(take)).all()


def test_an_existing_output_is_never_replaced(take, identity, tmp_path):
    (tmp_path / "precious.wav").write_bytes(b"precious")
    with pytest.raises(F2SealError, match="already exists"):
        f2seal.seal(take, identity, out=tmp_path / "precious.wav")
    assert (tmp_path / "precious.wav").read_bytes() == b"precious"


def test_a_copy_is_not_made_beside_another_files_sidecar(take, identity, tmp_path):
    sidecar(tmp_path / "copy.wav").write_bytes(b"left over")
    with pytest.raises(F2SealError, match="would be checked against it"):
        f2seal.seal(take, identity, out=tmp_path / "copy.wav")
    assert not (tmp_path / "copy.wav").exists()


def test_a_private_recording_gets_a_private_sidecar(take, identity):
    take.chmod(0o400)
    assert f2seal.seal(take, identity, sidecar=True).path.stat().st_mode & 0o777 == 0o600


@pytest.mark.parametrize("first", [False, True])
@pytest.mark.parametrize("second", [False, True])
def test_a_sealed_file_is_left_alone_unless_again(take, identity, stranger, first, second):
    f2seal.seal(take, stranger, sidecar=first)
    before = take.read_bytes()
    with pytest.raises(f2seal.AlreadySealed):
        f2seal.seal(take, identity, sidecar=second)
    assert take.read_bytes() == before
    f2seal.seal(take, identity, sidecar=second, again=True)
    finding = f2seal.check(take)
    assert [finding.verdict, *(o.verdict for o in finding.other_seals)] == ["unproven", "verified"]
    theirs = f2seal.current_registration(home=stranger.home)
    assert f2seal.check(take, registrations=[theirs]).verdict == "verified"


def test_sealing_again_does_not_launder_an_edit(beside, identity):
    write_wav(beside, noise(3.5, seed=1))
    result = f2seal.seal(beside, identity, sidecar=True, again=True)
    assert "will check as failed" in result.remarks[-1]
    assert f2seal.check(beside).verdict == "failed"
    sidecar(beside).write_bytes(assemble(*parts(sidecar(beside).read_bytes())))
    stripped = f2seal.check(beside)
    assert (stripped.verdict, codes(stripped)) == ("failed", ["seal.earlier_missing"])


def test_sealers_at_once_leave_one_seal_each(take, identity):
    with ThreadPoolExecutor(3) as pool:
        results = list(pool.map(lambda _: f2seal.seal(take, identity, again=True), range(3)))
    finding = f2seal.check(take)
    assert finding.verdict == "verified"
    assert {f.seal.id for f in (finding, *finding.other_seals)} == {r.seal_id for r in results}


def test_the_recorders_account_is_signed(take, identity):
    events = (f2seal.Event(f2seal.EventKind.DROPOUT, 1.25, 1.5),)
    f2seal.seal(take, identity, notes=["مقابلة"], nonce=bytes(range(16)), events=events)
    facts = f2seal.check(take).seal
    assert (facts.notes, facts.events, facts.coded_probe) == (("مقابلة",), events, True)


def test_an_unfinished_recording_is_sealed_whole_and_marked_recovered(take, identity):
    data = take.read_bytes()
    take.write_bytes(data[:40] + bytes(4) + data[44:])
    assert f2seal.seal(take, identity).duration_s == 3.5
    finding = f2seal.check(take)
    assert (finding.verdict, finding.seal.events[0].kind) == ("verified", "recovered")


@pytest.mark.parametrize(
    "bad", [{"notes": ["x" * 5000]}, {"notes": ["\udcff"]}, {"nonce": b"x" * 65}]
)
def test_what_a_checker_would_refuse_is_not_signed(take, identity, bad):
    before = take.read_bytes()
    with pytest.raises(F2SealError):
        f2seal.seal(take, identity, **bad)
    assert take.read_bytes() == before


def test_a_sidecar_covers_a_format_that_is_not_parsed(take, identity, tmp_path):
    other = tmp_path / "take.au"
    ffmpeg("-i", take, other)
    with pytest.raises(F2SealError, match="--sidecar"):
        f2seal.seal(other, identity)
    f2seal.seal(other, identity, sidecar=True)
    assert f2seal.check(other).verdict == "verified"
    other.write_bytes(other.read_bytes() + b"\0")
    assert f2seal.check(other).verdict == "failed"


def test_a_seal_can_be_extracted_and_attached_again(sealed, tmp_path):
    stripped, other = tmp_path / "stripped.flac", write_wav(tmp_path / "other.wav", noise(3.5, 1))
    ffmpeg("-i", sealed, stripped)
    f2seal.attach_seal(stripped, sealed)
    assert seal_bytes(stripped) == seal_bytes(sealed)
    assert f2seal.check(stripped).verdict == "verified"
    before = other.read_bytes()
    with pytest.raises(F2SealError, match="not what that seal covers"):
        f2seal.attach_seal(other, sealed)
    with pytest.raises(F2SealError, match="already holds a seal"):
        f2seal.attach_seal(stripped, sealed)
    assert other.read_bytes() == before


def test_checking_holds_no_leaves_in_memory(tmp_path, identity):
    def peak(seconds):
        path = write_wav(tmp_path / f"{seconds}.wav", noise(seconds, rate=100), 100)
        f2seal.seal(path, identity)
        tracemalloc.start()
        assert f2seal.check(path).verdict == "verified"
        most = tracemalloc.get_traced_memory()[1]
        tracemalloc.stop()
        return most

    # A few copies of the signed digests, at 32 bytes a second, are all that may grow.
    assert peak(3000) - peak(500) < 2500 * 32 * 7


def test_every_real_file_seals_and_verifies(shared, identity, tmp_path):
    files = [path for path in (shared / "data" / "containers").iterdir() if path.suffix != ".tsv"]
    verdicts = {}
    for path in files:
        f2seal.seal(path, identity, out=tmp_path / path.name)
        verdicts[path.name] = f2seal.check(tmp_path / path.name).verdict
    assert verdicts == {path.name: "verified" for path in files}
    assert len(files) > 50


def test_every_odd_file_verifies_or_is_refused_unchanged(shared, identity, tmp_path):
    folder = tmp_path / "odd"
    subprocess.run([sys.executable, shared / "tools" / "make_odd_files.py", folder], check=True)
    rows = [line.split("\t") for line in (folder / "expected.tsv").read_text().splitlines()[1:]]
    outcomes = {}
    for name, *_ in rows:
        before = (folder / name).read_bytes()
        try:
            f2seal.seal(folder / name, identity)
        except F2SealError:
            outcomes[name] = "refuse" if (folder / name).read_bytes() == before else "lost"
        else:
            outcomes[name] = "seal" if f2seal.check(folder / name).verdict == "verified" else "bad"
    assert outcomes == {name: expected for name, expected, *_ in rows}
