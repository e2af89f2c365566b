"""Each suite yields a header and rows. Every timed run starts from fresh objects."""

import io
import itertools
import subprocess
import sys
import warnings

import ipywidgets
import matplotlib.pyplot as plt
import numpy as np
import pyfixest
import statsmodels.api as sm
import statsmodels.formula.api as smf
from IPython.utils.capture import capture_output

from lmmagic import anova, emmeans, lm
from tests.benchmarks.shapes import CLASSROOM, CROSSED, HARD, MAIN, MILLION
from tests.benchmarks.timing import in_r, median_ms, peak_mb
from tests.shell import Notebook, choose, click

warnings.simplefilter("ignore")
log = np.log  # statsmodels looks for it here


def ours(shape, data):
    model = lm(shape.formula, data, weights="w" if shape.weights else None)
    return model.summary().to_html(), anova(model).to_html()


def statsmodels(shape, data):
    fit = smf.ols(_in_python(shape.formula), data).fit()
    return fit.summary().as_html(), sm.stats.anova_lm(fit).to_html()


def py_fixest(shape, data):
    return pyfixest.feols(_in_python(shape.formula), data).tidy().to_html()


def _in_python(formula):
    return formula.replace("^", "**")


def ratio(peer, own, target):
    return f"**{peer / own:.1f}×**" + (f" (target {target}×)" if peer / own < target else "")


def _fits(shapes):
    notebook = Notebook()
    for shape in shapes:
        data = notebook.names["data"] = shape.data()
        own = median_ms(lambda: ours(shape, data))
        line = f"{shape.formula}, data=data" + ", weights=w" * shape.weights
        magic = notebook.shell.run_line_magic
        through_magics = median_ms(
            lambda: (magic("lm", line).to_html(), magic("anova", "").to_html())
        )
        r = in_r(
            data, shape.formula, [x for x in ("lm", "fixest") if x in shape.peers], shape.weights
        )
        peers = {name: x["ms"] for name, x in r.items()}
        for name, work in (("statsmodels", statsmodels), ("pyfixest", py_fixest)):
            if name in shape.peers:
                peers[name] = median_ms(lambda: work(shape, data))
        times = [own, through_magics, *(peers[name] for name in shape.peers)]
        memory = [peak_mb(lambda: ours(shape, data)), r["lm"]["mb"]]
        yield [shape.label, *times, ratio(min(peers.values()), own, shape.target), *memory]


def fits():
    yield [
        "Fit, summary and Type I table (ms)",
        "lmmagic",
        "by magics",
        "R lm",
        "fixest",
        "statsmodels",
        "pyfixest",
        "Ratio",
        "Peak MB",
        "R lm MB",
    ]
    yield from _fits(MAIN)


def hard():
    yield ["Hard shapes (ms)", "lmmagic", "by magics", "R lm", "Ratio", "Peak MB", "R lm MB"]
    yield from _fits(HARD)


def _after_a_fresh_fit(shape, data, work):
    """The fit is made anew, outside the clock, so that nothing it remembers helps."""
    models = [lm(shape.formula, data) for _ in range(6)]
    return sorted(median_ms(lambda: work(models.pop()), once=True) for _ in range(6))[2]


def features():
    yield ["On a fitted model (ms)", "lmmagic", "R", "statsmodels", "Ratio"]
    data = CROSSED.data()
    fit = smf.ols(CROSSED.formula, data).fit()
    jobs = {
        "predict": ("predict", lambda m: m.predict(data), lambda: fit.predict(data)),
        "intervals": ("predict, with intervals", lambda m: m.predict(data, "prediction"), None),
        "types": (
            "Types II and III",
            lambda m: [anova(m, type=k).to_html() for k in (2, 3)],
            lambda: [sm.stats.anova_lm(fit, typ=k) for k in (2, 3)],
        ),
        "means": (
            "marginal means and pairs",
            lambda m: [x.to_html() for e in [emmeans(m, "a")] for x in (e, e.pairs())],
            None,
        ),
        "influence": (
            "influence",
            lambda m: m.influence(),
            lambda: fit.get_influence().cooks_distance,
        ),
        "hc3": (
            "HC3",
            lambda m: m.summary(vcov="HC3").to_frame(),
            lambda: fit.model.fit(cov_type="HC3").bse,
        ),
        "diagnostics": (
            "diagnostic plots",
            lambda m: m.plot("diagnostics").savefig(io.BytesIO()),
            None,
        ),
    }
    r = {
        name: x["ms"] for name, x in in_r(data, CROSSED.formula, [*jobs, "predict_fixest"]).items()
    }
    r["predict"] = min(r["predict"], r["predict_fixest"])
    for name, (label, work, peer) in jobs.items():
        own, python = _after_a_fresh_fit(CROSSED, data, work), peer and median_ms(peer)
        yield [
            f"10⁶ rows: {label}",
            own,
            r[name],
            python or "",
            ratio(min(r[name], python or r[name]), own, 2),
        ]
    data = CLASSROOM.data()
    own = _after_a_fresh_fit(CLASSROOM, data, lambda m: anova(m, permutations=9_999).to_html())
    refits = in_r(data, CLASSROOM.formula, ["permutations"])["permutations"]["ms"] * 9_999 / 999
    yield ["2,000 rows: 9,999 permutations", own, refits, "", ratio(refits, own, 20)]


def _interact(data):
    """What a teacher would write without lmmagic: refit, show the table, draw points and lines."""

    def redraw(crossed=True):
        fit = smf.ols(f"y ~ a {'*' if crossed else '+'} b + x1", data).fit()
        fit.summary().as_html()
        figure, axes = plt.subplots()
        for level, rows in data.assign(fitted=fit.fittedvalues).groupby("a"):
            axes.scatter(rows.x1, rows.y, s=8, label=level)
            axes.plot(rows.x1.iloc[:2], rows.fitted.iloc[:2])
        axes.legend()
        figure.savefig(io.BytesIO(), bbox_inches="tight")  # as the inline back end does
        plt.close(figure)

    box = ipywidgets.interactive(redraw).children[0]
    return lambda: setattr(box, "value", not box.value)


def clicks():
    yield [
        "A click, to table and plot (ms)",
        "2,000 rows",
        "10⁶ rows",
        "10⁶ / 2,000",
        "`interact`, 2,000 rows",
        "Ratio",
    ]
    notebook, cell = Notebook(), f"%%lm data=data\n{CLASSROOM.formula}"
    codings = itertools.cycle(["sum", "Helmert", "treatment"])
    times = {}
    for rows in (CLASSROOM.rows, MILLION):
        notebook.names["data"] = CLASSROOM.data(rows)
        panel = notebook.panel(cell)
        with capture_output():
            times.setdefault("change a coding", []).append(
                median_ms(lambda: choose(panel, "a", next(codings)))
            )
        for label, toggle in (
            ("toggle a:b", "a:b"),
            ("toggle a:x, which needs a new pass", "a:x1"),
        ):
            firsts = []
            for _ in range(9):  # a first click each time: a second one could reuse its work
                panel = notebook.panel(cell)
                with capture_output():
                    firsts.append(median_ms(lambda: click(panel, toggle), once=True))
            times.setdefault(label, []).append(sorted(firsts)[4])
        crossed = f"{cell} + a:x1"
        times.setdefault("run that model's cell afresh", []).append(
            median_ms(lambda: notebook.run(crossed, "cell"))
        )
    with capture_output():
        peer = median_ms(_interact(CLASSROOM.data()))
    for label, (small, large) in times.items():
        against = ["", ""] if "afresh" in label else [peer, ratio(peer, small, 2)]
        yield [label, small, large, f"{large / small:.1f}", *against]


def scaling():
    yield ["Growth", "ms", "ms per 10⁶ rows", "Peak MB", "Twice the columns, MB"]
    for shape in (CROSSED, MAIN[5]):
        for millions in (1, 10):
            data = shape.data(millions * MILLION)
            own = median_ms(lambda: ours(shape, data))
            label = shape.label.replace("10⁶", f"{millions} million")
            yield [
                label,
                own,
                own / millions,
                peak_mb(lambda: ours(shape, data)),
                16 * data.size / 1e6,
            ]


def loading():
    yield ["Loading, in a new IPython (ms)", "`%load_ext lmmagic`", "statsmodels", "Ratio"]

    def start_up(statement):
        script = (
            "import time; from IPython.core.interactiveshell import InteractiveShell as S; "
            f"shell = S.instance(); start = time.perf_counter(); shell.run_cell({statement!r}); "
            "print(1000 * (time.perf_counter() - start))"
        )
        return sorted(
            float(subprocess.check_output([sys.executable, "-c", script])) for _ in range(5)
        )[2]

    own, peer = map(
        start_up, ["%load_ext lmmagic", "import statsmodels.formula.api, statsmodels.api"]
    )
    yield ["from cold", own, peer, ratio(peer, own, 2)]


SUITES = {suite.__name__: suite for suite in (fits, hard, features, clicks, scaling, loading)}
