"""The networks of one enrolment, their optimisers, and one step of each kind of training."""

import copy
from collections.abc import Sequence

import torch
from torch import Tensor, nn
from torch.nn.functional import l1_loss, softplus

from f2seal_models.f2key.discriminator import Discriminator
from f2seal_models.f2key.faces import refitted
from f2seal_models.f2key.person import Person
from f2seal_models.f2key.pictures import Pictures
from f2seal_models.f2key.presets import Preset
from f2seal_models.f2key.siamese import Siamese
from f2seal_models.f2key.triplets import BATCH, Negative, Triplets
from f2seal_models.f2key.unet import UNet

L1_WEIGHT = 100  # F²Key §7.1
BETAS = (0.5, 0.999)
THRESHOLD_RATE = 1e-3  # F²Key §7.2


class Trainer(nn.Module):
    """Each step takes `pace`, by which it multiplies its learning rates.

    `rival` is the generator of the first of the `others`.
    """

    def __init__(
        self, preset: Preset, wearer: Person, others: Sequence[Person], device: torch.device
    ) -> None:
        super().__init__()
        self.preset, self.device = preset, device
        self.triplets = Triplets(wearer, others, Pictures(preset.side))
        self.generator = UNet(preset.side, preset.generator_width)
        self.discriminator = Discriminator(
            preset.discriminator_width, preset.discriminator_halvings
        )
        for layer in self.modules():
            if isinstance(layer, (nn.Conv2d, nn.ConvTranspose2d)):
                nn.init.normal_(layer.weight, std=0.02)
        self.rival = copy.deepcopy(self.generator)
        self.verifier = Siamese(preset)
        self.to(device, memory_format=torch.channels_last)  # type: ignore[call-overload]

        fused = device.type != "meta"
        self.optimisers: dict[nn.Module, torch.optim.Adam] = {
            network: torch.optim.Adam(network.parameters(), betas=BETAS, fused=fused)
            for network in (self.generator, self.discriminator, self.rival)
        }
        weights = [p for p in self.verifier.parameters() if p is not self.verifier.threshold]
        groups = [{"params": weights}, {"params": [self.verifier.threshold]}]
        self.optimisers[self.verifier] = torch.optim.Adam(groups, fused=fused)

    def pretrain(self, pace: float) -> None:
        others = self.triplets.others
        self._pix2pix(self.generator, others[int(torch.randint(len(others), ()))], pace)

    def fork_rival(self) -> None:
        self.rival.load_state_dict(self.generator.state_dict())

    def tune_rival(self, pace: float) -> None:
        self._pix2pix(self.rival, self.triplets.others[0], pace)

    def tune_generator(self, pace: float) -> None:
        self._pix2pix(self.generator, self.triplets.wearer, pace)

    def train_verifier(self, pace: float) -> None:
        real, own, forged = (pictures.to(self.device) for pictures in self.triplets.draw())
        by_rival = BATCH[Negative.OTHER_GENERATOR]
        with torch.no_grad():
            inferred = self.generator.eval()(torch.cat([own, forged[:-by_rival]]))
            inferred = torch.cat([inferred, self.rival.eval()(forged[-by_rival:])])
        loss = self.verifier.loss(real, *inferred.chunk(2))
        self._descend(self.verifier, loss, pace * self.preset.verifier_rate, pace * THRESHOLD_RATE)

    def _pix2pix(self, generator: UNet, person: Person, pace: float) -> None:
        pictures, starts = self.triplets.pictures, person.draw(self.preset.generator_batch)
        heard = refitted(person.echo(starts), person)
        heard = heard.with_leak_of(person.echo(person.draw(len(starts))), person.floor)
        echo = pictures.echo(heard.profiles, heard.snr_db, person.size).to(self.device)
        real = pictures.speech(person.speech(starts)).to(self.device)
        inferred, rate = generator.train()(echo), pace * self.preset.generator_rate

        logits = self.discriminator(torch.cat([echo, echo]), torch.cat([real, inferred.detach()]))
        of_real, of_inferred = logits.chunk(2)
        self._descend(
            self.discriminator, (softplus(-of_real) + softplus(of_inferred)).mean() / 2, rate
        )
        unconvincing = softplus(-self.discriminator(echo, inferred)).mean()
        self._descend(generator, unconvincing + L1_WEIGHT * l1_loss(inferred, real), rate)

    def _descend(self, network: nn.Module, loss: Tensor, *rates: float) -> None:
        optimiser = self.optimisers[network]
        for group, rate in zip(optimiser.param_groups, rates, strict=True):
            group["lr"] = rate
        optimiser.zero_grad()
        loss.backward(inputs=[p for group in optimiser.param_groups for p in group["params"]])
        optimiser.step()
