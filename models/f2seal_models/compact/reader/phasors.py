"""Complex tensors as pairs of real ones, since torch's compiler fuses no complex arithmetic."""

from dataclasses import dataclass

import torch
from torch import Tensor


@dataclass
class Phasors:
    real: Tensor
    imag: Tensor

    def __add__(self, other: "Phasors") -> "Phasors":
        return Phasors(self.real + other.real, self.imag + other.imag)

    def __mul__(self, other: "Phasors | Tensor") -> "Phasors":
        if isinstance(other, Tensor):
            return Phasors(self.real * other, self.imag * other)
        return Phasors(
            self.real * other.real - self.imag * other.imag,
            self.real * other.imag + self.imag * other.real,
        )

    def __matmul__(self, other: "Phasors") -> "Phasors":
        turned = Phasors(-other.imag, other.real)
        return split(self.joined() @ torch.cat([other.joined(), turned.joined()], dim=-2))

    def conjugate(self) -> "Phasors":
        return Phasors(self.real, -self.imag)

    def power(self) -> Tensor:
        return self.real.square() + self.imag.square()

    def joined(self) -> Tensor:
        """The real parts and then the imaginary ones, along the last axis."""
        return torch.cat([self.real, self.imag], dim=-1)


def split(joined: Tensor) -> Phasors:
    return Phasors(*joined.chunk(2, dim=-1))


def delayed(radians: Tensor) -> Phasors:
    return Phasors(radians.cos(), -radians.sin())
