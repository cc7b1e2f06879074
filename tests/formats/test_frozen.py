"""`frozen` must behave as `dataclass(frozen=True)` does, so each test runs on both."""

import copy
import dataclasses
import pprint
from dataclasses import FrozenInstanceError, asdict, dataclass, field, fields
from functools import partial

import pytest

from f2seal_formats import frozen, replace, unshown


@pytest.fixture(
    params=[(frozen, unshown), (dataclass(frozen=True), partial(field, repr=False))],
    ids=["frozen", "dataclass"],
)
def kinds(request):
    decorate, hidden = request.param

    @decorate
    class Point:
        x: int
        secret: bytes = hidden()
        y: int = 2

        def __post_init__(self):
            if self.x < 0:
                raise ValueError

    @decorate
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


@pytest.mark.parametrize("replace", [replace, dataclasses.replace])
def test_a_changed_copy_is_held_to_the_rules_of_its_class(kinds, replace):
    _, Raised = kinds
    assert replace(Raised(1, b"s", z=4), y=5) == Raised(1, b"s", 5, 4)
    with pytest.raises(ValueError):
        replace(Raised(1, b"s"), x=-1)
    with pytest.raises(TypeError):
        replace(Raised(1, b"s"), w=1)


def test_the_standard_library_takes_it_for_a_dataclass(kinds):
    Point, Raised = kinds
    assert [(each.name, each.type, each.repr) for each in fields(Point)] == [
        ("x", int, True),
        ("secret", bytes, False),
        ("y", int, True),
    ]
    assert [each.default for each in fields(Raised)] == [*[dataclasses.MISSING] * 2, 2, 3]
    assert "secret" not in pprint.pformat(Point(1, b"s"), width=1)


def test_a_field_of_dataclasses_is_not_taken_for_a_default():
    with pytest.raises(TypeError, match="unshown"):
        frozen(type("Point", (), {"__annotations__": {"x": int}, "x": field(repr=False)}))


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
