"""Training that repeats, and leaves torch as it found it."""

from collections.abc import Iterator
from contextlib import contextmanager

import torch


@contextmanager
def repeatable(threads: int | None) -> Iterator[None]:
    """From a fixed seed, on so many threads. None keeps torch's own number."""
    usual = torch.get_num_threads()
    torch.set_num_threads(threads or usual)
    try:
        with torch.random.fork_rng(devices=[]):
            torch.manual_seed(0)
            yield
    finally:
        torch.set_num_threads(usual)
