"""Making and saving figures. Nothing here touches pyplot's global state or needs a display."""

import io
from collections.abc import Sequence
from pathlib import Path

from matplotlib.axes import Axes
from matplotlib.backend_bases import FigureCanvasBase
from matplotlib.figure import Figure

from hopfield.io.atomic import FilePath, replacing

_DOTS_PER_INCH = 110


class _Figure(Figure):
    """A figure that a notebook shows, though pyplot has not been imported."""

    def _repr_png_(self) -> bytes:
        picture = io.BytesIO()
        self.savefig(picture, format="png", dpi=_DOTS_PER_INCH)
        return picture.getvalue()


def new_figure(size: tuple[float, float]) -> Figure:
    """Return an empty figure of `size` inches, which lays itself out."""
    return _Figure(figsize=size, layout="constrained")


def new_axes(axes: Axes | None = None, size: tuple[float, float] = (6, 4)) -> Axes:
    """Return `axes`, or for `None` the axes of a new figure of `size` inches."""
    # Unlike the constrained layout, this keeps the labels of square axes inside the figure.
    return axes or _Figure(figsize=size, layout="compressed").add_subplot()


def check_format(path: FilePath) -> str:
    """Return the picture format that the extension of `path` names."""
    extension = Path(path).suffix.lower().removeprefix(".")
    if extension not in FigureCanvasBase.get_supported_filetypes().keys() - {"pgf"}:
        raise ValueError(f"{path} names no picture format; expected .png, .svg, .pdf or .jpg")
    return extension


def save(drawing: Figure | Axes | Sequence[Axes], path: FilePath) -> None:
    """Write a figure, or the figure that holds some axes, in the format of `path`'s extension."""
    extension = check_format(path)
    if not isinstance(drawing, Figure | Axes):
        drawing = drawing[0]
    figure = drawing if isinstance(drawing, Figure) else drawing.figure.figure
    with replacing(path, durable=False) as file:
        figure.savefig(file, format=extension, dpi=_DOTS_PER_INCH)
