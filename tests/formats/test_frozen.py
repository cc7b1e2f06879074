"""`frozen` must behave as `dataclass(frozen=True)` does, so each test runs on both."""

import copy
from dataclasses import FrozenInstanceError, asdict, dataclass, field, replace

import pytest

from f2seal_formats import frozen


@pytest.fixture(params=[frozen, dataclass(frozen=True)], ids=["frozen", "dataclass"])
def kinds(request):
    @request.param
    class Point:
        x: int
        secret: bytes = field(repr=False)
        y: int = 2

        def __post_init__(self):
            if self.x < 0:
                raise ValueError

    @request.param
    class Raised(Point):
        z: int = 3

    return Point, Raised


def test_values_are_given_by_place_name_or_default_and_compared_whole(kinds):
    Point, Raised = kinds
    point = Point(1, b"s")
    assert {point, Point(1, b"s", 2), Point(y=2, secret=b"s", x=1), copy.copy(point)} == {point}
    assert point not in (Point(1, b"t"), Point(1, b"s", 3), Raised(1, b"s"), (1, b"s", 2))
    assert asdict(replace(Raised(1, b"s"), y=5)) == {"x": 1, "secret": b"s", "y": 5, "z": 3}
    assert repr(point).endswith("Point(x=1, y=2)")


def test_wrong_arguments_and_changes_are_refused(kinds):
    Point, Raised = kinds
    for values, named in [
        ((1,), {}),
        ((1, b"", 2, 3), {}),
        ((1, b""), {"x": 1}),
        ((1, b"", 2), {"y": 1}),
        ((1, b""), {"w": 1}),
        ((1,), {"y": 1, "w": 1}),
    ]:
        with pytest.raises(TypeError):
            Point(*values, **named)
    with pytest.raises(ValueError):
        Raised(-1, b"")
    with pytest.raises(FrozenInstanceError):
        Point(1, b"").x = 2
    with pytest.raises(FrozenInstanceError):
        del Point(1, b"").x
