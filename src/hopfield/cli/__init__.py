"""The `hopfield` command: it parses, calls the library and prints."""

from hopfield.cli.running import main

__all__ = ["main"]
