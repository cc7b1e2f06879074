"""Ending a take from the keyboard, or by a signal, in good order."""

import os
import select
import signal
import sys
import termios
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from threading import Event

_LOCAL_MODES = 3


def at_a_terminal() -> bool:
    """In the foreground of one: a background job that touched it would be suspended."""
    if not (sys.stdin and sys.stdin.isatty()):
        return False
    with suppress(OSError):
        return os.tcgetpgrp(sys.stdin.fileno()) == os.getpgrp()
    return True


def enter_pressed() -> bool:
    """It never waits."""
    if not (at_a_terminal() and select.select([sys.stdin], [], [], 0)[0]):
        return False
    os.read(sys.stdin.fileno(), 4096)
    return True


@contextmanager
def keys_unechoed() -> Iterator[None]:
    """Whatever was typed before is forgotten, so that a second Enter does not end a take."""
    if not at_a_terminal():
        yield
        return
    before = termios.tcgetattr(sys.stdin)
    quiet = list(before)
    quiet[_LOCAL_MODES] &= ~termios.ECHO
    termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, quiet)
    try:
        yield
    finally:
        with suppress(termios.error):  # the terminal may be gone
            termios.tcsetattr(sys.stdin, termios.TCSAFLUSH, before)


@contextmanager
def stopped_by_signals() -> Iterator[Event]:
    """Ctrl-C, a closed terminal or `kill` sets the event. Ctrl-Z, which loses sound, is off."""
    stop = Event()
    with ExitStack() as handlers:
        for number in (signal.SIGINT, signal.SIGTERM, signal.SIGHUP):
            if number is signal.SIGINT or signal.getsignal(number) is not signal.SIG_IGN:  # nohup
                handlers.callback(
                    signal.signal, number, signal.signal(number, lambda *_: stop.set())
                )
        handlers.callback(
            signal.signal, signal.SIGTSTP, signal.signal(signal.SIGTSTP, signal.SIG_IGN)
        )
        yield stop
