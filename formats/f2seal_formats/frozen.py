"""Frozen dataclasses that are quick to define.

`dataclass(frozen=True)` compiles six methods for each class, which was a quarter of the time that
checking a short file took. These share one set, and `replace`, `fields` and `asdict` still apply.
"""

from collections.abc import Callable
from dataclasses import MISSING, Field, FrozenInstanceError, dataclass, field, fields
from typing import Any, NoReturn, TypeVar, dataclass_transform

_T = TypeVar("_T")


@dataclass_transform(frozen_default=True, field_specifiers=(field,))
def frozen(cls: type[_T]) -> type[_T]:
    """A field may have `default` and `repr`. `__post_init__` is called."""
    cls.__doc__ = cls.__doc__ or cls.__name__  # or dataclass makes one, slowly
    made: Any = dataclass(init=False, repr=False, eq=False)(cls)
    made.__init__ = _initialiser(fields(made), getattr(cls, "__post_init__", None))
    made.__eq__, made.__hash__, made.__repr__ = _equal, _hash, _repr
    made.__setattr__ = made.__delattr__ = _refuse
    return cls


def _initialiser(
    members: tuple[Field[Any], ...], finish: Callable[[Any], None] | None
) -> Callable[..., None]:
    names = tuple(member.name for member in members)
    defaults = {member.name: member.default for member in members if member.default is not MISSING}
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
    return tuple(map(self.__dict__.get, self.__dataclass_fields__))


def _equal(self: object, other: object) -> Any:
    return _values(self) == _values(other) if type(other) is type(self) else NotImplemented


def _hash(self: object) -> int:
    return hash(_values(self))


def _repr(self: Any) -> str:
    shown = (f"{each.name}={getattr(self, each.name)!r}" for each in fields(self) if each.repr)
    return f"{type(self).__qualname__}({', '.join(shown)})"


def _refuse(self: object, name: str, *_: object) -> NoReturn:
    raise FrozenInstanceError(f"cannot change the field {name!r}")
