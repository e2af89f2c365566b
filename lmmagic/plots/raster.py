"""A figure as a PNG, quickly enough for a click. savefig would draw twice, and compress harder."""

from __future__ import annotations

import functools
import io
import math
from typing import Any

import numpy as np
from matplotlib.backends.backend_agg import RendererAgg
from matplotlib.figure import Figure
from matplotlib.font_manager import FontProperties
from matplotlib.path import Path
from matplotlib.textpath import text_to_path
from matplotlib.transforms import Affine2D
from PIL import Image


class _Renderer(RendererAgg):
    """Fills text from remembered outlines. Setting the same labels anew is a third of a drawing."""

    def draw_text(
        self,
        gc: Any,
        x: float,
        y: float,
        s: str,
        prop: FontProperties,
        angle: float,
        ismath: Any = False,
        mtext: Any = None,
    ) -> None:
        scale = self.points_to_pixels(prop.get_size_in_points()) / text_to_path.FONT_SCALE
        place = (
            Affine2D().scale(scale).rotate_deg(angle).translate(round(x), round(self.height - y))
        )
        gc.set_linewidth(0)
        gc.set_snap(False)
        self.draw_path(gc, _outline(s, prop.copy(), ismath), place, gc.get_rgb())


@functools.lru_cache(512)
def _outline(text: str, font: FontProperties, ismath: Any) -> Path:
    vertices, codes = text_to_path.get_text_path(font, text, ismath)
    return Path(np.reshape(vertices, (-1, 2)), codes)


# matplotlib remembers the sizes of texts for as long as their renderer lives.
_renderer = functools.lru_cache(3)(_Renderer)


def png_of(figure: Figure) -> bytes:
    width, height = (math.floor(side + 1e-8) for side in figure.bbox.size)
    renderer = _renderer(width, height, figure.dpi)
    renderer.clear()
    figure.draw(renderer)
    png = io.BytesIO()
    pixels = Image.frombytes("RGB", (width, height), renderer.buffer_rgba(), "raw", "RGBX")
    pixels.save(png, "png", compress_level=1)
    return png.getvalue()
