"""The shipped reader, and the recipe that makes it."""

import io
import itertools
from dataclasses import replace
from functools import partial

import numpy as np
import pytest
import torch

from f2seal import Probe
from f2seal_models import Case, Wearing
from f2seal_models.compact.face import Face
from f2seal_models.compact.layout import GAIN, SLOTS_PER_S
from f2seal_models.compact.material import Material
from f2seal_models.compact.reader import pretrain as recipe
from f2seal_models.compact.reader import weights
from f2seal_models.compact.reader.compiled import compiled
from f2seal_models.compact.reader.crowd import ENROLLED, TRIED, draw_crowd
from f2seal_models.compact.reader.gestures import FACES
from f2seal_models.compact.reader.lesson import STRANGERS, _trials, _worth_revising, answer, loss
from f2seal_models.compact.reader.network import Reader
from f2seal_models.compact.reader.phasors import Phasors, delayed
from f2seal_models.compact.reader.pretrain import LEARNING_RATE, main, pretrain
from f2seal_models.evaluation.metrics import equal_error_rate
from f2seal_models.signals import blur
from f2seal_models.simulator.speech import RATE_HZ, blocks_of, talk
from f2seal_models.training import repeatable


@pytest.fixture(autouse=True)
def seeded():
    with repeatable(threads=1):
        torch.manual_seed(1)  # not the faces that the shipped weights learnt from
        yield


@pytest.fixture(scope="module")
def reader():
    return weights.pretrained()


@torch.no_grad()
def error(reader, crowd):
    own, strangers = answer(reader, crowd)
    return equal_error_rate(own.numpy().ravel(), strangers.numpy().ravel())


def test_the_recipe_learns_and_the_shipped_weights_are_far_ahead_of_its_first_steps(reader):
    crowd, young = draw_crowd(12, 4), Reader()
    assert [*pretrain(young, range(16), 1, LEARNING_RATE)] == [*range(1, 17)]
    assert error(reader, crowd) + 0.08 < error(young, crowd) < 0.42


def test_further_training_starts_from_the_shipped_weights_and_overwrites_nothing(
    reader, tmp_path, monkeypatch
):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    command = [str(tmp_path), "--further", "--steps=2", "--groups=1"]
    main(command)
    with pytest.raises(SystemExit):
        main(command)
    further = saved(tmp_path / "weights.npz")
    for ours, theirs in zip(reader.parameters(), further.parameters(), strict=True):
        assert 0 < (ours - theirs).abs().max() < 0.02


def test_an_interrupted_run_carries_on_from_its_last_save(tmp_path, monkeypatch, capsys):
    monkeypatch.setattr(torch.cuda, "is_available", lambda: False)
    monkeypatch.setattr(recipe, "SAVED_EVERY", 2)
    command = [str(tmp_path), "--steps=6", "--groups=1"]
    with monkeypatch.context() as patch, pytest.raises(KeyboardInterrupt):
        patch.setattr(recipe, "loss", interrupted(recipe.loss, after=5))
        main(command)
    (last,) = tmp_path.iterdir()
    before = saved(last)
    main(command)
    assert [line[:7] for line in capsys.readouterr().err.splitlines()] == [
        f"{done} of 6:" for done in (2, 4, 6)
    ]
    after = saved(tmp_path / "weights.npz")
    for ours, theirs in zip(before.parameters(), after.parameters(), strict=True):
        assert (ours - theirs).abs().max() < 0.01


def saved(path):
    with path.open("rb") as file:
        return weights.load(file)


def interrupted(function, after):
    calls = itertools.count()

    def call(*arguments):
        if next(calls) == after:
            raise KeyboardInterrupt
        return function(*arguments)

    return call


def test_what_a_gpu_would_compile_has_the_same_gradients_on_a_new_crowd(monkeypatch):
    monkeypatch.setattr(torch, "compile", lambda trace, **_: trace)
    reader, draw = weights.pretrained().requires_grad_(), partial(draw_crowd, 1)

    def gradients(draw, lesson):
        torch.manual_seed(2)
        slopes = torch.autograd.grad(lesson(draw()), [*reader.parameters()])
        return torch.cat([slope.flatten() for slope in slopes])

    traced = gradients(compiled(draw), compiled(partial(loss, reader), draw()))
    assert torch.allclose(traced, gradients(draw, partial(loss, reader)), atol=1e-4)


def test_phasors_reckon_as_complex_numbers_do():
    one, other = torch.randn(2, 3, 4, 4, dtype=torch.complex64)
    ours, theirs = Phasors(one.real, one.imag), Phasors(other.real, other.imag)
    result = (ours @ theirs + ours * theirs.conjugate()) * delayed(ours.power()) * other.real
    expected = (one @ other + one * other.conj()) * (-1j * one.abs() ** 2).exp() * other.real
    assert torch.allclose(torch.complex(result.real, result.imag), expected, atol=1e-4)


def test_a_wearer_is_tried_on_new_takes_of_every_face_in_the_group_and_of_no_other():
    whose, takes = _trials(2 * FACES)
    assert takes.min() == ENROLLED
    for wearer, faces in enumerate(whose.tolist()):
        group = range(wearer // FACES * FACES, (wearer // FACES + 1) * FACES)
        assert set(faces[:TRIED]) == {wearer} and set(faces[TRIED:]) == set(group) - {wearer}


def test_the_revised_trials_pull_on_average_as_all_of_them_would():
    ratios = (3 * torch.randn(FACES, TRIED + STRANGERS)).requires_grad_()
    softplus = torch.nn.functional.softplus
    (softplus(-ratios[:, :TRIED]).mean() + softplus(ratios[:, TRIED:]).mean()).backward()
    pulls = torch.zeros_like(ratios)
    for _ in range(1000):
        pulls.scatter_add_(1, *_worth_revising(ratios.detach()))
    assert torch.cosine_similarity(pulls, ratios.grad).min() > 0.99


def test_further_wearings_help(reader):
    def with_wearings(count):
        torch.manual_seed(1)
        return error(reader, draw_crowd(12, count))

    errors = [with_wearings(count) for count in (1, 2, 4, 16)]
    assert errors == sorted(errors, reverse=True) and errors[2] < 0.17


@torch.no_grad()
def test_the_ratios_are_calibrated(reader):
    """Of strangers, a true likelihood ratio passes any level `r` less than once in `r`."""
    strangers = answer(reader, draw_crowd(24, 4)).strangers
    for level in (1.0, 2.0, 3.0):
        assert 0 < (strangers > level).float().mean() < torch.tensor(-level).exp() / 2


def test_saved_weights_load_unchanged(reader):
    weights.save(reader, file := io.BytesIO())
    file.seek(0)
    for ours, theirs in zip(reader.parameters(), weights.load(file).parameters(), strict=True):
        assert torch.allclose(ours, theirs, atol=1e-6)


def heard(samples):
    return Material.of(Wearing.of("", blocks_of(samples), RATE_HZ, Probe()).blocks)


def takes(subject, case, numbers, seconds=6):
    return [heard(subject.capture(case, seconds, take)) for take in numbers]


def ratios(face, take):
    return face.ratios(take.sight, face.recall(take.sight), take.mel)


@pytest.fixture(scope="module")
def enrolled(subject):
    return takes(subject, Case.HONEST, range(4), seconds=15)


def test_the_order_of_four_wearings_does_not_matter(reader, enrolled, subject):
    (new,) = takes(subject, Case.HONEST, [0])
    ours, theirs = Face(reader, enrolled), Face(reader, enrolled[::-1])
    assert torch.allclose(ratios(ours, new), ratios(theirs, new), atol=1e-2)
    assert torch.allclose(ours.lips(new.sight), theirs.lips(new.sight), atol=1e-2)


def test_a_ratio_rests_on_three_seconds_either_way_and_no_more(reader, enrolled, subject):
    face, (take,) = Face(reader, enrolled), takes(subject, Case.HONEST, [0], seconds=11)

    def of_the_sixth_second(first, last):
        part = take.pieces(torch.arange(first * SLOTS_PER_S, last * SLOTS_PER_S)[None])
        return float(ratios(face, part)[0, 5 - first])

    whole = pytest.approx(of_the_sixth_second(0, 11), abs=1e-3)
    assert of_the_sixth_second(2, 9) == whole
    assert of_the_sixth_second(3, 9) != whole and of_the_sixth_second(2, 8) != whole


def test_dozens_of_wearings_do_not_let_other_faces_in(reader, subject):
    wearings = takes(subject, Case.HONEST, range(45))
    strangers = takes(subject, Case.HYBRID, range(20))
    few, many = (
        torch.cat([ratios(face, stranger) for stranger in strangers]).mean()
        for face in (Face(reader, wearings[:8]), Face(reader, wearings))
    )
    assert many < min(few + 0.7, -2)


def test_one_map_takes_the_lips_of_new_wearings_to_the_true_opening(reader, enrolled, subject):
    face, rng, read, true = Face(reader, enrolled), np.random.default_rng(0), [], []
    for _ in range(8):
        speech = talk(subject.unseen, 6, rng)
        lower_lip = speech.motion_mm[:, 1, 2].reshape(6 * SLOTS_PER_S, -1).mean(axis=1)
        lips = face.lips(heard(subject.wearer.wear(speech, rng)).sight)[0].numpy()
        read.append((lips[:, 4:] - lips[:, :-4]).T)
        true.append(lower_lip[4:] - lower_lip[:-4])
    mixing = np.linalg.lstsq(np.vstack(read[:4]), np.hstack(true[:4]))[0]
    assert np.corrcoef(np.vstack(read[4:]) @ mixing, np.hstack(true[4:]))[0, 1] > 0.8


@pytest.mark.parametrize("case", [Case.REPLAY, Case.DUB])
@pytest.mark.parametrize("nepers", [-0.4, 0.4])
def test_a_gain_that_follows_the_speech_is_not_read_as_lips(
    reader, enrolled, subject, case, nepers
):
    face, (take,) = Face(reader, enrolled), takes(subject, case, [0], seconds=15)
    level = blur(take.mel.mean(dim=1, keepdim=True), 2)
    level = level - blur(level, 10)
    echo = take.echo.clone()
    echo[:, GAIN] += nepers * level[0] / level.std()
    change = face.lips(replace(take, echo=echo).sight) - face.lips(take.sight)
    following = (change * level / level.std()).mean(dim=2).norm()
    talking = face.lips(enrolled[0].sight).std(dim=2).norm()
    assert following < 0.1 * talking
