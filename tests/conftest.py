"""Fixtures for what a test may need and a machine may lack. Each skips with its reason."""

import shutil
from pathlib import Path

import pandas as pd
import pytest
from hypothesis import HealthCheck, settings

settings.register_profile(
    "seeded", derandomize=True, deadline=None, suppress_health_check=list(HealthCheck)
)
settings.load_profile("seeded")


@pytest.fixture(scope="session")
def shared():
    """The folder beside the checkout with R's answers, and the lessons' and NIST's data."""
    path = Path(__file__).resolve().parents[2] / "shared"
    if not (path / "reference").is_dir():
        pytest.skip("needs the ../shared folder")
    return path


@pytest.fixture(scope="session")
def rscript():
    return shutil.which("Rscript") or pytest.skip("needs R (Rscript on the PATH)")


@pytest.fixture
def d():
    """Nine unbalanced rows."""
    return pd.DataFrame(
        {
            "y": [1, 3, 2, 5, 4, 8, 7, 12, 9],
            "x": [1, 2, 3, 4, 5, 6, 7, 8, 10],
            "a": list("aaabbbccc"),
            "b": list("uuvuvvuuv"),
        }
    )


@pytest.fixture
def notebook(d, monkeypatch):
    """An empty notebook with the extension loaded and `d` defined."""
    from tests.shell import Notebook

    monkeypatch.delenv("LMMAGIC_STATIC", raising=False)
    notebook = Notebook()
    notebook.names["d"] = d
    return notebook
