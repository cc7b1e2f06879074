"""The reader: given a wearer's enrolled echoes, it reads the face and the lips in a new one.

A few wearings cannot show how a fit varies, and no user can supply other faces. Both follow from
how sound travels, so this network is trained beforehand, on invented faces (`pretrain`).
"""

from torch import Tensor, nn

from f2seal_models.compact.reader.comparator import Comparator
from f2seal_models.compact.reader.lips import Lips
from f2seal_models.compact.reader.places import Places
from f2seal_models.compact.reader.recall import Memory, Recall
from f2seal_models.compact.reader.seconds import Seconds, SecondsEncoder


class Reader(nn.Module):
    def __init__(self) -> None:
        super().__init__()
        self.seconds, self.recall, self.lips = SecondsEncoder(), Recall(), Lips()
        self.places, self.comparator = Places(), Comparator()

    def meet(self, enrolled: Seconds, guided: Tensor, members: Tensor) -> tuple[Memory, Tensor]:
        """And the place of each wearing.

        members: (wearers, wearings, seconds), how much of a second each adds to that wearing.
        """
        memory, recalled = self.recall.memorise(enrolled, members.sign())
        return memory, self.places(recalled, guided, members.matmul)
