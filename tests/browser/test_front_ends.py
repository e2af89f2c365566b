"""The panel in real front ends. The numbers are R's, for warpbreaks and ToothGrowth."""

import contextlib
import os
import sys

import nbformat
import pytest

from tests.browser.front_end import (
    NotebookPage,
    choose,
    picker,
    row,
    server,
    shut_down_kernels,
    toggle,
    write_notebook,
)

expect = pytest.importorskip("playwright.sync_api", reason="needs the [browser] extra").expect

LOAD = "%load_ext lmmagic"
WARPBREAKS = "%%lm data=warpbreaks\nbreaks ~ wool * tension"
TEETH = "%%anova data=ToothGrowth.iloc[3:]\nlen ~ supp + dose"
ODD = """odd = {"g": ["<b>", "$10-$20", "$5"] * 2, "y": [1, 2, 4, 3, 5, 9]}
%lm y ~ g, data=odd, interactive=TRUE"""


@contextlib.contextmanager
def redrawn(cell):
    before = cell.locator("img").get_attribute("src")
    yield
    expect(cell.locator("img")).not_to_have_attribute("src", before)
    expect(cell.locator("img")).to_have_count(1)


def smoke(cell):
    expect(row(cell, "woolB")).to_contain_text("-16.333")
    with redrawn(cell):
        toggle(cell, "wool:tension").click()
    expect(row(cell, "woolB")).to_contain_text("-5.778")
    choose(cell, "tension", "sum")
    expect(row(cell, "tension1")).to_contain_text("8.241")


def check_labels(cell):
    expect(row(cell, "g$5")).to_contain_text("g $5 minus g $10-$20")
    expect(picker(cell, "baseline").locator("option")).to_have_text(["<b>", "$10-$20", "$5"])
    expect(cell.locator("mjx-container, .MathJax")).to_have_count(0)


def test_jupyterlab(page, tmp_path):
    pytest.importorskip("jupyterlab")
    write_notebook(tmp_path / "class.ipynb", LOAD, WARPBREAKS, TEETH, ODD)
    with server(sys.executable, "jupyterlab", tmp_path) as address:
        notebook = NotebookPage(page, f"{address}/lab/tree/class.ipynb")
        notebook.command("application:toggle-left-area")
        notebook.run_all()
        work_the_model(page, notebook.cell(1))
        work_the_anova(notebook.cell(2))
        expect(row(notebook.cell(3), "g$10-$20")).to_be_visible()
        choose(notebook.cell(3), "baseline", "$10-$20")
        check_labels(notebook.cell(3))

        image = notebook.cell(1).locator("img").get_attribute("src")
        notebook.command("docmanager:save")
        page.goto("about:blank")
        shut_down_kernels(address)
        saved = nbformat.read(tmp_path / "class.ipynb", 4)
        assert len(saved.cells[1].outputs) == 3

        # A copy is untrusted, so its <style> is stripped too.
        saved.cells[0].source += " "
        nbformat.write(saved, tmp_path / "copy.ipynb")
        notebook.command = NotebookPage(page, f"{address}/lab/tree/class.ipynb").command
        notebook.command(
            "docmanager:open",
            path="copy.ipynb",
            kernelPreference={"shouldStart": False, "canStart": False},
        )
        cell = page.locator(".jp-NotebookPanel:visible .jp-CodeCell").nth(1)
        expect(row(cell, "tension1")).to_contain_text("8.241")
        expect(cell.locator("img")).to_have_attribute("src", image)


def work_the_model(page, cell):
    expect(cell.locator("img")).to_be_visible()
    assert cell.locator(".jp-OutputArea").bounding_box()["height"] < 768 - 90  # less Lab's own bars

    def plot_offset():
        return cell.locator("img").bounding_box()["y"] - cell.bounding_box()["y"]

    offset = plot_offset()
    choose(cell, "baseline", "H", 1)
    expect(row(cell, "(Intercept)")).to_contain_text("24.556")
    choose(cell, "tension", "own hypotheses")
    box = cell.locator(".lmmagic-controls input:visible")
    box.fill("far = H ~ (L + M)/2")
    expect(row(cell, "tensionfar")).to_contain_text("-9.722")
    box.press_sequentially(" +")
    expect(cell.locator(".lm-problem")).to_be_visible()
    expect(row(cell, "tensionfar")).to_contain_text("-9.722")
    toggle(cell, "Reset").click()
    expect(row(cell, "tensionM")).to_contain_text("-20.556")

    smoke(cell)
    assert plot_offset() == offset
    toggle(cell, "wool:tension").focus()
    with redrawn(cell):
        page.keyboard.press("Space")
    expect(cell.get_by_role("status")).to_contain_text("Added wool:tension: F(2, 48) = 4.189")
    picker(cell, "wool").focus()
    for key in ("Space", "ArrowDown", "Enter"):  # Lab takes the arrows while the list is shut
        page.keyboard.press(key)
        page.wait_for_timeout(300)
    expect(cell.locator(".lmmagic")).to_contain_text("centred treatment coding")
    page.keyboard.press("Tab")
    expect(picker(cell, "baseline")).to_be_focused()
    choose(cell, "wool", "treatment")
    with redrawn(cell):
        toggle(cell, "wool:tension").click()
    for label, option in (("plot", "box"), ("x", "wool"), ("facet", "tension")):
        with redrawn(cell):
            choose(cell, label, option)
    toggle(cell, "anova").click()
    expect(row(cell, "tension")).to_contain_text("7.537")
    toggle(cell, "code").click()
    expect(cell.locator(".lm-cell pre")).to_contain_text("contrasts(tension) <- contr.sum")


def work_the_anova(cell):
    # R: anova() and car::Anova() of these models on ToothGrowth[-(1:3), ].
    expect(row(cell, "supp")).to_contain_text("101.08")
    choose(cell, "order", "dose, supp")
    expect(row(cell, "supp")).to_contain_text("160.74")
    choose(cell, "sums of squares", "Type II")
    expect(row(cell, "dose")).to_contain_text("1963.87")
    toggle(cell, "centre dose").click()
    expect(row(cell, "center(dose)")).to_contain_text("1963.87")
    with redrawn(cell):
        toggle(cell, "dose as factor").click()
    expect(row(cell, "factor(dose)")).to_contain_text("2142.78")


def test_notebook_7(page, tmp_path):
    pytest.importorskip("notebook")
    write_notebook(tmp_path / "class.ipynb", LOAD, WARPBREAKS)
    with server(sys.executable, "notebook", tmp_path) as address:
        notebook = NotebookPage(page, f"{address}/notebooks/class.ipynb")
        notebook.run_all()
        smoke(notebook.cell(1))


def test_ipywidgets_7(page, tmp_path):
    python = os.environ.get("LMMAGIC_OLDEST_PYTHON")
    if not python:
        pytest.skip("needs LMMAGIC_OLDEST_PYTHON: a Python with the versions in .ci/oldest.txt")
    version = "import ipywidgets; assert ipywidgets.__version__.startswith('7.7')"
    write_notebook(tmp_path / "class.ipynb", f"{version}\n{LOAD}", WARPBREAKS)
    with server(python, "jupyterlab", tmp_path) as address:
        notebook = NotebookPage(page, f"{address}/lab/tree/class.ipynb")
        notebook.run_all()
        smoke(notebook.cell(1))


def test_voila(page, tmp_path):
    pytest.importorskip("voila")
    write_notebook(tmp_path / "class.ipynb", LOAD, WARPBREAKS)
    with server(sys.executable, "voila", tmp_path, "class.ipynb") as address:
        page.goto(address)
        smoke(page.locator("body"))
        expect(page.get_by_text("%%lm")).to_be_hidden()
