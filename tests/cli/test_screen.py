import click
import pytest
from hypothesis import given
from hypothesis import strategies as st

from f2seal_cli.screen import inert
from f2seal_cli.times import format_time, parse_time


@given(
    st.text(st.characters(categories=["Cc", "Cs", "Zl", "Zp"]) | st.sampled_from("\u202e\u2066"))
)
def test_nothing_that_a_terminal_obeys_gets_through(text):
    assert inert(text).isascii()
    assert inert(text).isprintable()


@pytest.mark.parametrize("name", ["María", "王芳", "مقابلة", "می\u200cشود", "[bold]x"])
def test_ordinary_names_are_shown_as_they_are(name):
    assert inert(name) == name


@given(st.integers(0, 48 * 36_000))
def test_a_time_that_was_shown_can_be_typed_back(tenths):
    assert parse_time(format_time(tenths / 10)) == pytest.approx(tenths / 10)


@pytest.mark.parametrize(
    "text", ["", "-1", "nan", "inf", "1e3", "1:60", "1:60:00", "1:2:3:4", ":5"]
)
def test_what_is_not_a_time_is_refused(text):
    with pytest.raises(click.BadParameter):
        parse_time(text)
