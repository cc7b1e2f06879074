"""What a wearer's own expressions do to the reader's view of their face, and how to discount it.

Within one wearing neither the face nor the fit changes, so whatever moves a window's place there
is a smile, a shout or a choice of words. The reader knows only invented gestures.
"""

from collections.abc import Sequence
from dataclasses import dataclass

import torch
from torch import Tensor

HALVED_VARIANCE = 20.0  # a direction in which the windows vary this much counts half
MOST_DISCOUNT = 0.8  # the headset may be moved within a capture, or passed to another face
RESTORED = 0.85  # of the log of the length that the discount takes from a new wearing's departure


@dataclass(frozen=True)
class Expressions:
    discount: Tensor  # square
    stretch: float  # or every face, a stranger's too, would seem nearer

    @classmethod
    def learn(cls, wearings: Sequence[Tensor]) -> "Expressions":
        """From each held-out wearing's departures from the enrolled ones, a row to a window."""
        within = torch.cat([windows - windows.mean(dim=0) for windows in wearings])
        variances, directions = torch.linalg.eigh(within.T.cov(correction=0))
        shares = (variances / (variances + HALVED_VARIANCE)).clamp(max=MOST_DISCOUNT)
        discount = directions * shares @ directions.T
        whole = torch.cat([*wearings])
        return cls(discount, float(whole.norm() / (whole - whole @ discount).norm()) ** RESTORED)

    def left_out_of(self, departures: Tensor) -> Tensor:
        return (departures - departures @ self.discount) * self.stretch
