"""Showing on standard error what a long fit is doing. A short fit shows nothing."""

import sys
import threading
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager

from dagbench.errors import warn

SPINNER_AFTER, LINES_AFTER = 2.0, 5.0  # seconds
REFRESH_SECONDS = 0.1


class Stages:
    """The stages that a fit has reported so far, and two ways for another thread to show them until it ends."""

    def __init__(self) -> None:
        self.names, self.start, self.ended = ["fitting"], time.monotonic(), threading.Event()

    @property
    def seconds(self) -> int:
        return int(time.monotonic() - self.start)

    def show_spinner(self) -> None:
        """Show the present stage and the elapsed time on a line that is erased at the end."""
        from rich.console import Console
        from rich.live import Live
        from rich.spinner import Spinner
        from rich.text import Text

        spinner, console = Spinner("dots"), Console(stderr=True)
        with Live(spinner, console=console, transient=True, redirect_stdout=False, redirect_stderr=False) as live:
            while not self.ended.wait(REFRESH_SECONDS):
                spinner.update(text=Text(f"{self.names[-1]} ({self.seconds} s)"))
                live.refresh()

    def show_lines(self) -> None:
        """Print a line for the present stage, and one for each new stage after it."""
        first, shown = len(self.names) - 1, set()
        while not self.ended.wait(REFRESH_SECONDS):
            for name in self.names[first:]:
                if name not in shown:
                    shown.add(name)
                    warn(f"{name} ({self.seconds} s so far)")


@contextmanager
def showing_progress(has_bar: bool = False) -> Iterator[Callable[[str], None]]:
    """Show this block's progress once it has run for a while, and yield the function for `Runtime.on_stage`.

    `has_bar` says that the block draws its own progress bar on a terminal.
    """
    stages, is_terminal = Stages(), sys.stderr.isatty()
    delay, show = (SPINNER_AFTER, stages.show_spinner) if is_terminal else (LINES_AFTER, stages.show_lines)
    timer = threading.Timer(delay, (lambda: None) if is_terminal and has_bar else show)
    timer.start()
    try:
        yield stages.names.append
    finally:
        stages.ended.set()
        timer.cancel()
        timer.join()
