"""Overlapping seconds, against sums written out in full."""

import pytest
import torch

from f2seal_models.compact.reader import overlap

STEPS, SAMPLES, ROWS = 5, 4, 3


@pytest.fixture(params=[1, 2, 9])
def signal(request):
    rng = torch.Generator().manual_seed(request.param)
    return torch.randn(1, ROWS, request.param * STEPS * SAMPLES, generator=rng)


def test_a_second_starts_at_every_step_and_the_steps_come_back(signal):
    seconds = overlap.by_second(signal, SAMPLES)
    assert torch.equal(seconds, signal.unfold(2, STEPS * SAMPLES, SAMPLES).permute(0, 2, 3, 1))
    assert torch.equal(overlap.by_step(seconds).flatten(1, 2).mT, signal)


def test_a_step_gets_the_seconds_that_hold_it(signal):
    seconds = overlap.by_second(signal, SAMPLES).sum(dim=2)
    steps = range(signal.shape[2] // SAMPLES)
    wanted = [seconds[:, max(step - STEPS + 1, 0) : step + 1].sum(dim=1) for step in steps]
    assert torch.allclose(overlap.over_each_step(seconds), torch.stack(wanted, 1), atol=1e-4)


@pytest.mark.parametrize("reach_s", [2, 3])
def test_a_window_holds_only_the_seconds_wholly_within_reach(signal, reach_s):
    seconds = overlap.by_second(signal, SAMPLES).sum(dim=2)
    starts_s = torch.arange(seconds.shape[1]) / STEPS
    blocks = torch.arange(signal.shape[2] // (STEPS * SAMPLES))[:, None]
    within = (starts_s >= blocks - reach_s) & (starts_s + 1 <= blocks + 1 + reach_s)
    wanted = within.float() @ seconds / STEPS
    assert torch.allclose(overlap.around_each_block(seconds, reach_s), wanted, atol=1e-4)
    by_step = overlap.around_each_step(seconds, reach_s)
    assert torch.allclose(by_step, wanted.repeat_interleave(STEPS, 1), atol=1e-4)
