"""The Figure that shows itself in a notebook, its style, and its PNG."""

from __future__ import annotations

import base64
import functools
import html
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any

import matplotlib
import numpy as np
from matplotlib import font_manager
from matplotlib.figure import Figure

from lmmagic.plots.raster import png_of

CSS_DPI = 96
DPI = 144  # one and a half pixels to a CSS pixel: sharp on a projector, and quick to encode
INK, GREY, RULE = "#222222", "#5f5f5f", "#e8e8e8"

_LOOK = {
    "font.size": 10,
    "text.color": INK,
    "axes.edgecolor": GREY,
    "axes.labelcolor": INK,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.titlesize": 10,
    "axes.titley": 1.0,  # a fixed place spares measuring every tick label
    "axes.titlepad": 4,
    "axes.xmargin": 0.03,
    "xtick.color": GREY,
    "ytick.color": GREY,
    "xtick.labelcolor": INK,
    "ytick.labelcolor": INK,
    "xtick.labelsize": 9.5,
    "ytick.labelsize": 9.5,
    "lines.solid_capstyle": "butt",
}
_STYLED = {"axes", "figure", "font", "grid", "hatch", "legend", "lines", "markers", "patch", "path"}
_STYLED |= {"scatter", "text", "xaxis", "xtick", "yaxis", "ytick"}
# For scripts that matplotlib's own font lacks.
_WIDER_FONTS = ("Noto Sans CJK JP", "Arial Unicode MS", "Microsoft YaHei", "Malgun Gothic")


@functools.cache
def _style() -> dict[Any, Any]:
    defaults = matplotlib.rcParamsDefault
    installed = {font.name for font in font_manager.fontManager.ttflist}
    fonts = ["DejaVu Sans", *(name for name in _WIDER_FONTS if name in installed)]
    style: dict[Any, Any] = {k: defaults[k] for k in defaults if k.partition(".")[0] in _STYLED}
    return style | _LOOK | {"font.family": fonts}


@contextmanager
def own_style() -> Iterator[None]:
    """Our look, whatever the user's rcParams are. They are restored afterwards."""
    changes = {k: value for k, value in _style().items() if matplotlib.rcParams[k] != value}
    with matplotlib.rc_context(changes), warnings.catch_warnings(), np.errstate(all="ignore"):
        warnings.filterwarnings("ignore", "Glyph .* missing|Matplotlib currently does not support")
        yield


class ModelFigure(Figure):
    """A Figure that needs no pyplot to show. `alt` describes it to those who can't see it."""

    alt = ""

    def draw(self, renderer: Any) -> None:
        with own_style():  # ticks are made, and glyphs looked up, only now
            super().draw(renderer)

    def get_tightbbox(self, *args: Any, **kwargs: Any) -> Any:
        with own_style():
            return super().get_tightbbox(*args, **kwargs)

    def _repr_png_(self) -> bytes:
        return png_of(self)

    def _repr_mimebundle_(self, **_: Any) -> tuple[dict[str, str], dict[str, Any]]:
        return mime_bundle(self)


def mime_bundle(figure: ModelFigure) -> tuple[dict[str, str], dict[str, Any]]:
    png = base64.b64encode(figure._repr_png_()).decode("ascii")
    width, height = (round(inches * CSS_DPI) for inches in figure.get_size_inches())
    image = (
        f'<img src="data:image/png;base64,{png}" alt="{html.escape(figure.alt)}" '
        f'width="{width}" height="{height}" style="max-width:100%;height:auto">'
    )
    data = {"text/html": image, "image/png": png, "text/plain": f"<Figure: {figure.alt}>"}
    # With a width here, Quarto's PDF would run the picture off the page.
    return data, {"image/png": {"alt": figure.alt}}
