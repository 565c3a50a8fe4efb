"""`python -m hopfield` is the `hopfield` command."""

from hopfield.cli import main

raise SystemExit(main())
