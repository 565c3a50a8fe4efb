"""Patterns that need no data: letters in Pillow's built-in font."""

import numpy as np
from PIL import Image, ImageDraw, ImageFont

from hopfield.arguments import Array, check_allocation, whole_number


def draw_letters(text: str = "ABCDEFGHIJKLMNOPQRSTUVWXYZ", size: int = 64) -> Array:
    """Return a picture of each letter, black (0) on white (255): (letters, size, size), uint8."""
    size = whole_number("size", size, least=4)
    check_allocation("the letters", len(text) * size**2)
    font = ImageFont.load_default(0.9 * size)
    pictures = np.empty((len(text), size, size), np.uint8)
    for picture, letter in zip(pictures, text, strict=True):
        image = Image.new("L", (size, size), "white")
        pen = ImageDraw.Draw(image)
        pen.text((size // 2, 0.8 * size), letter, "black", font, "ms", stroke_width=size // 32)
        picture[:] = np.where(np.asarray(image) > 127, 255, 0)
    return pictures
