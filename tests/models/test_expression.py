import pytest
import torch

from f2seal_models.compact.expression import Expressions
from f2seal_models.compact.reader.layers import WIDTH

SMILE, FIT, SHAPE = torch.eye(WIDTH)[:3]


def wearings(smile_sd, windows=40):
    rng = torch.Generator().manual_seed(0)
    return [
        fit * FIT + smile_sd * torch.randn(windows, 1, generator=rng) * SMILE
        for fit in (-15, -5, 5, 15)
    ]


def test_what_varies_within_a_wearing_is_discounted_and_what_varies_between_them_is_not():
    kept = Expressions.learn(wearings(10)).left_out_of(torch.stack([SMILE, FIT, SHAPE]))
    smile, fit, shape = kept.norm(dim=1).tolist()
    assert smile < 0.3 and fit == pytest.approx(shape)


def test_a_stranger_seems_no_nearer_for_the_discount():
    """A stranger's expressions are discounted too, so what is left must count for more."""
    own = wearings(10)
    stranger = torch.cat(own) + 20 * SHAPE
    assert Expressions.learn(own).left_out_of(stranger).norm() >= stranger.norm()


@pytest.mark.parametrize("own", [wearings(0), wearings(10, windows=1)])
def test_wearings_that_show_no_expression_change_nothing(own):
    departures = torch.eye(WIDTH)
    torch.testing.assert_close(Expressions.learn(own).left_out_of(departures), departures)


def test_another_face_within_a_capture_does_not_hide_how_faces_differ():
    passed_round = [torch.cat([own, own + 100 * SHAPE]) for own in wearings(1)]
    shape, fit = Expressions.learn(passed_round).left_out_of(torch.stack([SHAPE, FIT])).norm(dim=1)
    assert shape > 0.19 * fit
