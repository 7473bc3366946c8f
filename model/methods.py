"""Every way to enlarge a picture, by name and behind one signature.

A `Method` takes a picture array, the output size and the array's `Format`, and returns the
enlarged array. `synthesis` makes ours and `rival` any other; `on_luma` adapts a method for grey
pictures.
"""

from collections.abc import Callable, Sequence
from functools import lru_cache
from pathlib import Path

import numpy as np
from numpy.typing import NDArray
from PIL import Image

from . import photographs
from .bank import Bank
from .bilinear import bilinear
from .colour import combine, separate
from .formats import Format
from .geometry import Scale, Size
from .golden import render
from .pictures import find_pictures, read_pixels
from .position import positions
from .published.methods import build
from .scoring import resample, studio_luma
from .tables import Tables, quantise

Pixels = NDArray[np.uint8]
Method = Callable[[Pixels, Size, Format], Pixels]
Engine = Callable[[Pixels, Size, Tables, Format], Pixels]
"""What runs the tables: the golden model or the simulated core."""


def synthesis(
    bank: Bank,
    *,
    sharpness: float = 1.0,
    depth: int | None = None,
    engine: Engine = render,
) -> Method:
    """What the core does with this bank, in tables of `depth` words."""

    @lru_cache(maxsize=1)
    def tables(scale: Scale) -> Tables:
        return quantise(bank, scale, depth=depth, sharpness=sharpness)

    def enlarge(picture: Pixels, size: Size, format: Format) -> Pixels:
        return engine(picture, size, tables(Scale.between(Size.of(picture.shape), size)), format)

    return enlarge


def interpolation(kernel: Image.Resampling) -> Method:
    """One of Pillow's filters, on every component that has a sample in each pixel."""
    paired = on_luma(lambda luma, size: resample(luma, size, kernel))

    def enlarge(picture: Pixels, size: Size, format: Format) -> Pixels:
        if format is Format.YCBCR422:
            return paired(picture, size, format)
        return resample(picture, size, kernel)

    return enlarge


def on_luma(enlarge_grey: Callable[[Pixels, Size], Pixels]) -> Method:
    """A method for grey pictures, with colour interpolated as the core does it."""

    def enlarge(picture: Pixels, size: Size, format: Format) -> Pixels:
        luma, chroma = separate(picture, format)
        x, y = map(positions, Size.of(picture.shape), size)
        chroma = [bilinear(plane, x, y, paired=format is Format.YCBCR422) for plane in chroma]
        return combine(enlarge_grey(luma, size), chroma, format)

    return enlarge


def published(name: str, training: Sequence[Path], scale: Scale | None) -> Method:
    """Learns from the pictures in `training` on first use, or from the bundled photographs.

    It learns `scale`, or without one each picture's own ratio.
    """
    paths = find_pictures(training)

    @lru_cache(maxsize=1)
    def learned(scale: Scale) -> Callable[[Pixels, Size], Pixels]:
        pictures = map(read_pixels, paths) if paths else photographs.others()
        return build(name, scale, map(studio_luma, pictures))

    return on_luma(
        lambda luma, size: learned(scale or Scale.between(Size.of(luma.shape), size))(luma, size)
    )


BASELINES: dict[str, Method] = {
    "bicubic": interpolation(Image.Resampling.BICUBIC),
    "lanczos": interpolation(Image.Resampling.LANCZOS),
}


def rival(name: str, training: Sequence[Path], scale: Scale | None) -> Method:
    """A baseline or a published method."""
    return BASELINES.get(name) or published(name, training, scale)


def format_of(picture: Pixels) -> Format:
    """The format of an array from a picture file."""
    return Format.GREY if picture.ndim == 2 else Format.RGB
