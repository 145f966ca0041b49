"""Errors that are the user's to fix, and warnings."""

import sys
import warnings
from collections.abc import Iterable, Iterator
from contextlib import contextmanager
from difflib import get_close_matches


class UsageError(ValueError):
    """Bad usage or input. The command line prints its message alone and exits with status 2."""


class CaptureError(RuntimeError):
    """A step could not be captured as a CUDA graph, after which the process cannot use its GPU."""


class Declined(ValueError):
    """Raised by a method that is not for these data. The fit is recorded as `skipped`, with the message."""


def unknown(kind: str, name: str, choices: Iterable[str]) -> UsageError:
    """Return the error for a name that is not among the choices, with the closest one as a suggestion."""
    choices = sorted(choices)
    guess = "".join(f" Did you mean {close}?" for close in get_close_matches(name, choices, 1, 0.75))
    return UsageError(f"unknown {kind} '{name}'.{guess} Choices: {', '.join(choices) or 'none'}")


def warn(message: str) -> None:
    print(f"dagbench: {message}", file=sys.stderr)


@contextmanager
def one_font_warning(prefix: str = "") -> Iterator[None]:
    """Hide the warnings in this block, and print a single one if matplotlib's font lacked any characters."""
    with warnings.catch_warnings(record=True, action="always") as caught:
        yield
    if any("missing from" in str(warning.message) for warning in caught):
        warn(f"{prefix}the font lacks some of the characters; set another as font.family in a matplotlibrc file")


def some(names: Iterable[object], limit: int = 10) -> str:
    """Return the first `limit` names as text for a message, with a count of the rest."""
    names = list(names)
    return ", ".join(map(str, names[:limit])) + (f" and {len(names) - limit:,} more" if len(names) > limit else "")


def counted(number: int, noun: str) -> str:
    return f"{number:,} {noun}{'' if number == 1 else 's'}"


def summary(error: Exception) -> str:
    """Return an error's type and the start of its message, on one line."""
    return f"{type(error).__name__}: {str(error).strip()}".partition("\n")[0][:200]
