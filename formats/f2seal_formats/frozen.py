"""Frozen dataclasses that are quick to define.

`dataclasses` takes a tenth of a short check to import, and `dataclass(frozen=True)` compiles six
methods for each class. These share one set, and load that module only when one of its functions,
such as `fields` or `asdict`, is applied to them.
"""

from collections.abc import Callable
from functools import cache
from typing import TYPE_CHECKING, Any, NoReturn, TypeVar, dataclass_transform

_T = TypeVar("_T")
_REQUIRED = object()


class _Field:
    def __init__(self, default: object, shown: bool) -> None:
        self.default, self.shown = default, shown


def unshown(*, default: object = _REQUIRED) -> Any:
    """A field that `repr` leaves out."""
    return _Field(default, shown=False)


@dataclass_transform(frozen_default=True, field_specifiers=(unshown,))
def frozen(cls: type[_T]) -> type[_T]:
    """Every annotated name is a field, with a default or `unshown()`. `__post_init__` is called."""
    made: Any = cls
    fields = getattr(cls, "_frozen_fields", {}) | {
        name: _field(vars(cls).get(name, _REQUIRED)) for name in cls.__annotations__
    }
    made._frozen_fields = fields
    made.__match_args__ = tuple(fields)  # type: ignore[misc]
    made.__init__ = _initialiser(fields, getattr(cls, "__post_init__", None))
    made.__eq__, made.__hash__, made.__repr__ = _equal, _hash, _repr
    made.__setattr__ = made.__delattr__ = _refuse
    for name in ("__dataclass_fields__", "__dataclass_params__"):
        setattr(cls, name, _Borrowed(name))
    return cls


if TYPE_CHECKING:
    from dataclasses import replace as replace
else:

    def replace(value, /, **changes):
        """As `dataclasses.replace`."""
        kept = {name: getattr(value, name) for name in value.__match_args__}
        return type(value)(**kept | changes)


def _field(declared: object) -> _Field:
    if type(declared).__module__ == "dataclasses":
        raise TypeError("a frozen class takes `unshown`, not `dataclasses.field`")
    return declared if isinstance(declared, _Field) else _Field(declared, shown=True)


class _Borrowed:
    """An attribute by which `dataclasses` knows its own, taken from a real one when asked for."""

    def __init__(self, name: str) -> None:
        self._name = name

    def __get__(self, _: object, cls: type) -> object:
        return getattr(_as_dataclass(cls), self._name)


@cache
def _as_dataclass(cls: Any) -> type:
    from dataclasses import MISSING, field, make_dataclass

    types: dict[str, Any] = {}
    for base in reversed(cls.__mro__):
        types |= getattr(base, "__annotations__", {})
    members = []
    for name, each in cls._frozen_fields.items():
        default = MISSING if each.default is _REQUIRED else each.default
        members.append((name, types[name], field(default=default, repr=each.shown)))
    return make_dataclass(cls.__name__, members, init=False, repr=False, eq=False)


def _initialiser(
    fields: dict[str, _Field], finish: Callable[[Any], None] | None
) -> Callable[..., None]:
    names = tuple(fields)
    defaults = {name: f.default for name, f in fields.items() if f.default is not _REQUIRED}
    wanted = frozenset(names)

    def __init__(self: object, /, *values: object, **named: object) -> None:
        state = self.__dict__
        state.update(zip(names, values))  # noqa: B905 (the counts are held below)
        if named or len(values) != len(names):
            state.update(named)
            each_once = len(state) == len(values) + len(named)
            if len(state) < len(names):
                state.update(defaults | state)
            if not each_once or state.keys() != wanted:
                raise TypeError(f"{type(self).__name__} takes each of {', '.join(names)} once")
        if finish:
            finish(self)

    return __init__


def _values(self: Any) -> tuple[object, ...]:
    return tuple(map(self.__dict__.get, self._frozen_fields))


def _equal(self: object, other: object) -> Any:
    return _values(self) == _values(other) if type(other) is type(self) else NotImplemented


def _hash(self: object) -> int:
    return hash(_values(self))


def _repr(self: Any) -> str:
    names = (name for name, each in self._frozen_fields.items() if each.shown)
    shown = (f"{name}={getattr(self, name)!r}" for name in names)
    return f"{type(self).__qualname__}({', '.join(shown)})"


def _refuse(self: object, name: str, *_: object) -> NoReturn:
    from dataclasses import FrozenInstanceError

    raise FrozenInstanceError(f"cannot change the field {name!r}")
