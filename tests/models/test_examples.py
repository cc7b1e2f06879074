import torch

from f2seal_models.compact.examples import Examples, fidgeting, in_another_mood
from f2seal_models.compact.layout import NEAR_PARTS
from f2seal_models.compact.material import EchoSize
from f2seal_models.compact.reader.lips import MOVEMENTS
from f2seal_models.signals import noise_power

ITEMS, SLOTS = 64, 400
SIZE = EchoSize(scale=0.3, profile=torch.ones(NEAR_PARTS), floor=1e-4)


def still_faces(rng):
    """Nothing but noise, with speech leaking into the second half."""
    snr_db = torch.tensor([40.0, 25.0]).repeat_interleave(SLOTS // 2).expand(ITEMS, 1, SLOTS)
    hiss = torch.randn(ITEMS, 2 * NEAR_PARTS, SLOTS, generator=rng)
    lips = torch.randn(ITEMS, 2 * MOVEMENTS, SLOTS, generator=rng)
    unused = torch.zeros(ITEMS, 1, SLOTS)
    return Examples(hiss * (noise_power(snr_db) / 2).sqrt(), lips, snr_db, unused, unused)


def test_in_another_mood_the_stated_noise_is_still_the_echos_own():
    rng = torch.Generator().manual_seed(0)
    before = still_faces(rng)
    after = in_another_mood(before, SIZE, rng)
    measured = (2 * after.parts**2 / noise_power(after.snr_db)).unflatten(2, (2, -1))
    assert (measured.mean(dim=(1, 3)) - 1).abs().max() < 0.12
    lost_db = (before.snr_db - after.snr_db)[:, 0]
    assert lost_db.min() > -1e-3
    assert (lost_db[:, -1] - lost_db[:, 0]).max() > 10


def test_fidgeting_does_not_tell_a_true_echo_from_a_forged_one():
    rng = torch.Generator().manual_seed(0)
    before = still_faces(rng)
    after = fidgeting(before, rng)
    for added in (after.parts - before.parts, after.lips - before.lips):
        assert added.abs().max() > 0.01
        torch.testing.assert_close(*added.chunk(2, dim=1))
