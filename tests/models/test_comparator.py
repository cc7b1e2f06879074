"""The shipped comparator, and the recipe that makes it, on invented faces."""

import pytest
import torch

from f2seal import Probe
from f2seal.speaker.graph import vet
from f2seal_models import Case, Wearing
from f2seal_models.compact.comparator import Comparator
from f2seal_models.compact.face import Face
from f2seal_models.compact.material import Material
from f2seal_models.compact.pretrain import Lesson, pretrain
from f2seal_models.compact.styles import draw_styles
from f2seal_models.evaluation.metrics import equal_error_rate
from f2seal_models.onnx_export import to_onnx
from f2seal_models.simulator.speech import RATE_HZ, blocks_of
from f2seal_models.training import repeatable


@pytest.fixture(autouse=True)
def seeded():
    with repeatable(threads=1):
        yield


@pytest.fixture(scope="module")
def styles():
    with repeatable(threads=1):
        torch.manual_seed(1)  # not those that the shipped weights learnt from
        return draw_styles(100)


@torch.no_grad()
def error(comparator, lesson):
    return equal_error_rate(*(ratios.numpy().ravel() for ratios in lesson.ratios(comparator)))


def test_the_recipe_learns_and_the_shipped_weights_are_far_ahead_of_its_first_steps(styles):
    lesson, young = Lesson.draw(styles, 400, 4), Comparator()
    pretrain(young, styles, 40, lambda *_: None)
    assert error(Comparator.pretrained(), lesson) + 0.04 < error(young, lesson) < 0.35


def test_each_further_wearing_helps(styles):
    errors = [error(Comparator.pretrained(), Lesson.draw(styles, 400, n)) for n in (1, 2, 4, 8)]
    assert errors == sorted(errors, reverse=True) and errors[2] < 0.17


def test_the_ratios_are_calibrated(styles):
    """Of strangers, a true likelihood ratio passes any level `r` less than once in `r`."""
    _, strangers = Lesson.draw(styles, 600, 4).ratios(Comparator.pretrained())
    for level in (1.0, 2.0, 3.0):
        assert 0 < (strangers > level).float().mean() < torch.tensor(-level).exp() / 2


def test_the_order_of_the_wearings_does_not_matter(styles):
    lesson, comparator = Lesson.draw(styles, 10, 4), Comparator.pretrained()
    shuffled = lesson._replace(enrolled=lesson.enrolled[:, [2, 0, 3, 1]])
    assert torch.allclose(lesson.ratios(comparator)[0], shuffled.ratios(comparator)[0], atol=1e-3)


def heard(subject, case, takes):
    captures = (blocks_of(subject.capture(case, 6, take)) for take in takes)
    return [Material.of(Wearing.of("", blocks, RATE_HZ, Probe()).blocks) for blocks in captures]


def test_dozens_of_wearings_do_not_let_other_faces_in(subject):
    wearings, strangers = (
        heard(subject, Case.HONEST, range(45)),
        heard(subject, Case.HYBRID, range(20)),
    )
    few, many = (
        torch.cat([face(stranger) for stranger in strangers]).mean()
        for face in (Face(wearings[:8]), Face(wearings))
    )
    assert many < min(few + 0.7, -2)


def test_a_face_of_several_groups_exports_to_a_graph_that_a_checker_accepts(subject):
    class Graph(Face):
        def forward(self, *rows):
            return super().forward(Material(*rows))

    wearings = heard(subject, Case.HONEST, range(9))
    inputs = vars(wearings[0])
    encoded = to_onnx(Graph(wearings), inputs, ["ratio"])
    _, shapes = vet(encoded, {name: (1, rows.shape[1], 400) for name, rows in inputs.items()})
    assert shapes == {"ratio": (1, 1, 50)}
