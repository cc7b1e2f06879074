"""Joining the stages of a stream, so that each needs bounded context and constant memory."""

from collections import deque
from collections.abc import Iterable, Iterator
from functools import cache
from itertools import chain, islice, repeat
from typing import TypeVar

from threadpoolctl import ThreadpoolController

T = TypeVar("T")


def with_neighbours(items: Iterable[T], reach: int) -> Iterator[tuple[T, list[T | None]]]:
    """Each item, and it amid `reach` neighbours either side. None stands beyond the ends."""
    window: deque[T | None] = deque(repeat(None, reach), maxlen=2 * reach + 1)
    for item in chain(items, repeat(None, reach)):
        window.append(item)
        if len(window) == window.maxlen and (centre := window[reach]) is not None:
            yield centre, list(window)


def fork(items: Iterable[T]) -> tuple[Iterator[T], Iterator[T]]:
    """Two readers of one stream. `itertools.tee` would keep dozens of blocks after use."""
    source = iter(items)

    def reader(own: deque[T], other: deque[T]) -> Iterator[T]:
        while True:
            while own:
                yield own.popleft()
            for item in islice(source, 1):
                own.append(item)
                other.append(item)
            if not own:
                return

    first, second = deque[T](), deque[T]()
    return reader(first, second), reader(second, first)


def on_one_thread(items: Iterable[T]) -> Iterator[T]:
    """`items`, each worked out with BLAS held to one thread.

    The matrices here are so small that its other threads would only spin, at ten times the cost.
    """
    source = iter(items)
    if all(library["num_threads"] == 1 for library in _blas().info()):
        yield from source
        return
    while True:
        with _blas().limit(limits=1):
            made = list(islice(source, 1))
        if not made:
            return
        yield made[0]


@cache
def _blas() -> ThreadpoolController:
    return ThreadpoolController().select(user_api="blas")
