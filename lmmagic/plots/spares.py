"""Blank figures, kept from one click to the next. Making axes and ticks is half of a drawing."""

from __future__ import annotations

from collections.abc import Hashable
from typing import NamedTuple

from matplotlib import rcParams
from matplotlib.transforms import Bbox

from lmmagic.plots.figure import CSS_DPI, DPI, ModelFigure

_KEPT = 3
_spares: dict[Hashable, ModelFigure] = {}


class Shape(NamedTuple):
    kind: str
    size: tuple[int, int]  # in CSS pixels
    n_panels: int
    shared: bool


def new_figure(shape: Shape) -> ModelFigure:
    figure = ModelFigure((shape.size[0] / CSS_DPI, shape.size[1] / CSS_DPI), DPI)
    for _ in range(shape.n_panels):
        first = figure.axes[0] if shape.shared and figure.axes else None
        figure.add_axes((0, 0, 1, 1), sharex=first, sharey=first)
    return figure


def borrow(shape: Shape) -> ModelFigure:
    """A borrowed figure leaves the store, so one that is never given back harms nothing."""
    return _spares.pop(shape, None) or new_figure(shape)


def give_back(shape: Shape, figure: ModelFigure) -> None:
    """Undo whatever a plot may set that the next one might not."""
    for note in [text for text in figure.texts if text.get_gid() == "note"]:
        note.remove()
    for ax in figure.axes:
        for artist in [*ax.lines, *ax.collections, *ax.patches, *ax.texts, ax.get_legend()]:
            if artist is not None:
                artist.remove()
        ax.title.set_text("")
        ax.dataLim.set(Bbox.null())
        ax.ignore_existing_data_limits = True
        ax.set_xlim(0, 1, auto=True)
        ax.set_ylim(0, 1, auto=True)
        ax.margins(rcParams["axes.xmargin"], rcParams["axes.ymargin"])
    _spares[shape] = figure
    for old in list(_spares)[:-_KEPT]:
        _spares.pop(old, None)
