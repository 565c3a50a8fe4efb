"""Running one command, and turning whatever stops it into a line and an exit status."""

import errno
import io
import logging
import os
import pkgutil
import sys
import warnings
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, nullcontext
from typing import Annotated

import typer

from hopfield.cli.commands import COMMANDS
from hopfield.cli.printing import note
from hopfield.progress import show_progress

MISTAKE = 2
INTERRUPTED = 130
BROKEN_PIPE = 141

_DISK_FULL = (errno.ENOSPC, errno.EDQUOT, errno.EFBIG)


def main(arguments: Sequence[str] | None = None) -> int:
    """Run the command line, `sys.argv[1:]` by default, and return its exit status.

    A command reports a user's mistake by raising `ValueError` or `OSError`, and sets any other
    status with `typer.Exit`.
    """
    words = list(sys.argv[1:] if arguments is None else arguments) or ["--help"]
    if isinstance(sys.stdout, io.TextIOWrapper):
        sys.stdout.reconfigure(errors="backslashreplace")  # A label may be in any script.
    try:
        with _notices(), show_progress() if sys.stderr.isatty() else nullcontext():
            command = typer.main.get_command(_application(words[0]))
            status = command.main(words, prog_name="hopfield", standalone_mode=False)
            print(end="", flush=True)
    except KeyboardInterrupt:
        return INTERRUPTED
    except (BrokenPipeError, SystemExit) as stop:
        # Typer turns a broken pipe into status 1, which here means that a cue was not recalled.
        if isinstance(stop, SystemExit) and not isinstance(stop.__context__, BrokenPipeError):
            raise
        _drop_unwritten_output()
        return BROKEN_PIPE
    except (typer.TyperException, ValueError, OSError, MemoryError, ModuleNotFoundError) as error:
        note(f"error: {_explain(error)}")
        _drop_unwritten_output()
        return MISTAKE
    return status or 0


def _drop_unwritten_output() -> None:
    """Keep Python from failing on a full or closed standard output again, as it exits."""
    try:
        print(end="", flush=True)
    except OSError:
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())


def _application(first_word: str) -> typer.Typer:
    application = typer.Typer(
        add_completion=False,
        rich_markup_mode=None,
        context_settings={"help_option_names": ["-h", "--help"], "max_content_width": 100},
    )
    application.callback()(_options)
    # Only the command that is asked for pays for its imports.
    for name in [first_word] if first_word in COMMANDS else COMMANDS:
        command = pkgutil.resolve_name(COMMANDS[name])
        if isinstance(command, typer.Typer):
            application.add_typer(command, name=name)
        else:
            application.command(name)(command)
    return application


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        print("hopfield", version("hopfield"))
        raise typer.Exit


def _options(
    version: Annotated[
        bool,
        typer.Option("--version", help="Show the version.", callback=_print_version, is_eager=True),
    ] = False,
) -> None:
    """Store patterns in a Hopfield network, and recall them from noisy or partial cues."""


def _explain(error: Exception) -> str:
    if isinstance(error, OSError) and error.filename and error.strerror:
        return f"{error.filename}: {error.strerror}"
    if isinstance(error, OSError) and error.errno in _DISK_FULL:  # Our own files have names.
        return f"{error.strerror}, for the output or for compiled code (see NUMBA_CACHE_DIR)"
    if isinstance(error, MemoryError):
        return f"out of memory. {error}".rstrip(". ")
    if isinstance(error, typer.TyperException):
        return " ".join(error.format_message().split())
    return str(error)


@contextmanager
def _notices() -> Iterator[None]:
    """Send warnings and the library's log to standard error, as plain lines."""
    logger, handler = logging.getLogger("hopfield"), logging.StreamHandler()
    level = logger.level
    logger.addHandler(handler)
    logger.setLevel(logging.INFO)
    try:
        with warnings.catch_warnings():
            warnings.simplefilter("default", UserWarning)
            warnings.filterwarnings("ignore", "Image size")  # Pillow's, for 100-megapixel photos.
            warnings.showwarning = lambda message, *place, **more: note(f"warning: {message}")
            yield
    finally:
        logger.removeHandler(handler)
        logger.setLevel(level)
