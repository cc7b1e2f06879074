"""A person's movements as another wearing, or another face, would show them."""

from dataclasses import replace

import torch

from f2seal_models.f2key.person import AXES, Echo, Person

REFIT = 0.5  # SD of how far each direction of movement is mixed into the others


def refitted(echo: Echo, person: Person) -> Echo:
    mixing = REFIT * torch.randn(len(echo.profiles), AXES, AXES)
    change = (person.axes * (person.spread / person.spread.max()).sqrt()) @ mixing @ person.axes.T
    return replace(echo, profiles=echo.profiles + change @ echo.profiles)


def on_another_face(echo: Echo, person: Person, other: Person) -> Echo:
    """`person`'s movements, turned at random among the directions in which `other`'s echo moves."""
    turn, triangle = torch.linalg.qr(torch.randn(len(echo.profiles), AXES, AXES))
    turn = turn * triangle.diagonal(dim1=1, dim2=2).sign()[:, None]  # or the turns are not uniform
    shown = other.axes * (other.spread / other.spread.max()).sqrt()
    moved = shown @ turn @ person.axes.T @ echo.profiles
    size, wanted = (p.norm(dim=(1, 2), keepdim=True) for p in (moved, echo.profiles))
    return replace(echo, profiles=moved * wanted / (size + 1e-9))
