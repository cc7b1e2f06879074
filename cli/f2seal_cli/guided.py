"""Guided enrolment: a round of reading for each wearing of the headset."""

import sys
from collections.abc import Iterator, Sequence
from itertools import count, cycle, islice
from threading import Event

import click
from rich.cells import cell_len

import f2seal
from f2seal_cli.live_screen import live_screen
from f2seal_cli.screen import inert
from f2seal_models import Wearing

ROUND_CELLS = 380  # about half a minute of reading
MIN_SPEECH_S = 10.0
MAX_FAILURES = 3
_REPEAT = "repeat this command without --afresh"  # a guest's needs its --wearer again


def record_rounds(
    wearings: f2seal.Wearings,
    headset: f2seal.Headset,
    prompts: Sequence[str],
    *,
    rounds: int,
    seconds: float,
) -> None:
    """Until `rounds` wearings wait to be learnt. Each is kept as soon as it proves good."""
    done, earlier = len(wearings.unused), len(wearings.kept) - len(wearings.unused)
    if earlier:
        _say(f"Adding to the {earlier} wearings of an earlier enrolment.")
    if done:
        _say(f"Resuming: {min(done, rounds)} of {rounds} rounds are done.")
    if done < rounds:
        _say("Sit somewhere quiet, and read at your usual pace and loudness.")
        _say(f"Ctrl-C stops. To go on from the last good round, {_REPEAT}.")
    pages = islice(_pages(prompts), earlier + done, None)
    for number, page in zip(range(done + 1, rounds + 1), pages, strict=False):
        for attempt in count(1):
            title = f"Round {number} of {rounds}" + (", again" if attempt > 1 else "")
            _say("\n" + click.style(title, bold=True))
            if attempt == 1 and number + earlier > 1:
                _say("Take the headset right off, put it on again, and press Enter.")
            else:
                _say("With the headset on, press Enter.")
            if not sys.stdin.readline():
                raise EOFError
            if (fault := _record_round(wearings, headset, page, seconds)) is None:
                break
            _say(click.style("Not usable: ", fg="yellow") + fault)
            if attempt == MAX_FAILURES:
                raise f2seal.F2SealError(
                    f"round {number} failed {attempt} times. Run `f2seal doctor`, then {_REPEAT}: "
                    "the good rounds are kept."
                )


def _record_round(
    wearings: f2seal.Wearings, headset: f2seal.Headset, page: Sequence[str], seconds: float
) -> str | None:
    """What is wrong with it; or None, and it is kept."""
    _say("Read this aloud, then press Enter:\n")
    _say("".join(f"    {inert(prompt)}\n" for prompt in page))
    stop, concerns = Event(), set[f2seal.Concern]()

    def watch(status: f2seal.Status) -> None:
        concerns.update(status.concerns)
        screen.show(status)

    with live_screen(stop) as screen:
        blocks = f2seal.capture_wearing(headset, seconds, stop=stop, watch=watch)
    wearing = Wearing.of("this round", blocks, headset.probe.rate_hz, headset.probe)
    if f2seal.Concern.CLIPPING in concerns:
        return "the sound clipped. Turn the microphone down."
    if not any(block.evidence.lock.stretches for block in wearing.blocks) and len(blocks) > 3:
        return "the probe was not heard. Is the headset on, with the gap at the ear pad open?"
    if wearing.speech_s < MIN_SPEECH_S:
        return f"it holds only {wearing.speech_s:.0f} s of speech. Read it all before you stop."
    if (fault := next(wearing.faults(), None)) is None:
        wearings.keep(blocks)
        _say(click.style("Good: ", fg="green") + f"{wearing.speech_s:.0f} s of speech.")
    return fault


def _pages(prompts: Sequence[str]) -> Iterator[list[str]]:
    """A short file is read round and round."""
    page: list[str] = []
    for prompt in cycle(prompts):
        page.append(prompt)
        # In cells, since a wide script says more with each character.
        if sum(cell_len(line) + 1 for line in page) >= ROUND_CELLS:
            yield page
            page = []


def _say(text: str) -> None:
    click.echo(text, err=True)
