"""Seeded random formulas in the whole language, on random unbalanced frames."""

import random

import numpy as np
import pandas as pd

ODD_LEVELS = [
    *("control", "Drug", "placebo", "é", "e", "Ez", "f", "Zebra", "ábc", "abd", "Ñu", "nv", "Øl"),
    *("_x", "-y", ".z", "(p)", "<b>", "a b", "a_b", "a-b", "a.b", "ab", "a:b", "$5-$9", "50+ yrs"),
    *("A1", "a10", "a2", "größe", "grosz", "β", "α", "Ж", "x/y", "x&y", "#tag", "~t", "+ve", "中"),
]
FACTORS = [
    *("a", "b", "g", "o", "t", "`my group`") * 4,
    *("factor(k)", "as.factor(k)", "ordered(k)", "factor(o, ordered = FALSE)", "factor(t)"),
    *('relevel(g, ref = "mid")', 'relevel(factor(b), "v")', "relevel(factor(k), ref = 2)"),
    *('factor(b, levels = c("v", "u"))', 'factor(b, labels = c("one", "two"))'),
    *("interaction(b, t)", 'interaction(g, b, sep = "_")', "cut(z, c(0, 2, 4, Inf))"),
    *("cut(x, 3)", "cut(x, c(-Inf, 0, 1.5, Inf), right = FALSE)", 'ifelse(x > 1, "hi", "Lo")'),
    "cut(z, quantile(z, c(0, 0.5, 1), na.rm = TRUE), include.lowest = TRUE)",
    *("I(x > 1)", "(z < 3)", 'I(g %in% c("lo", "mid"))', 'I(!t | b == "u")', 'I(o >= "q2")'),
    "I(is.na(z) | k > 2)",
]
NUMBERS = [
    *("x", "z", "k", "Sepal.Length", "`reaction time`") * 4,
    *("log(z)", "log2(z)", "log10(z)", "log1p(z)", "log(z, base = 3)", "exp(-z/2)", "sqrt(z)"),
    *("abs(x - 1)", "sin(x)", "cos(2*pi*z)", "I(x^2)", "I(x*z)", "I(1/z)", "I(-x^2 + 2^-z)"),
    *("I(k %% 2)", "I(x %/% 2)", "I(1e5*x)", "I(2 * x)", "I(t * x)", "ifelse(t, x, 0)"),
    *("scale(x)", "scale(z, scale = FALSE)", "scale(z, center = FALSE)", "as.numeric(o)"),
    *("poly(`reaction time`, 2)", "poly(Sepal.Length, 3)", "poly(x, 2, raw = TRUE)"),
    *("poly(Sepal.Length, `reaction time`, degree = 2)", "poly(Sepal.Length, 1)"),
    *("ns(x, df = 3)", "ns(z, 2)", "ns(x, knots = c(0.5, 1.5))", "ns(x, 3, intercept = TRUE)"),
    *("ns(x, 2, Boundary.knots = c(0, 2))", "bs(z, df = 4)", "bs(x, degree = 1, knots = 1)"),
    *("bs(x)", "bs(z, 3, degree = 2)", "ns(k, 2)", "I(x - mean(x, na.rm = TRUE))"),
    *("I(z / sd(z, na.rm = TRUE))", "I(Sepal.Length - median(Sepal.Length))"),
    "I((z - min(z, na.rm = TRUE)) / max(z, na.rm = TRUE))",
]
RESPONSES = [*("y",) * 8, "log(y)", "y/z", "I(y > 20)", "scale(y)", "1e6 * y", "y/1e5", "-y"]
SUBSETS = [
    *("x > 0", 'g != "lo"', "!t | k > 1", 'k %in% 1:3 & !(g == "hi" & b == "u")', "!is.na(z)"),
    *('o > "q1"', "z < 5 & x > -1 | t", "!k == 2"),
]
CODINGS = ["contr.sum", "contr.helmert", "contr.poly", "contr.SAS", "contr.sdif", "contr.treatment"]
# R computes these again on the new rows; lmmagic remembers them.
_RECOMPUTED = ("mean(", "sd(", "median(", "min(", "cut(x, 3)", "quantile(", "ref = 2", "labels")
# R's test of estimability depends on the units, and passes anything beside a huge column.
_NOT_PREDICTED = (*_RECOMPUTED, "1e5*x")


def random_frame(rng):
    n = int(rng.integers(25, 140))

    def draw(levels):
        shares = rng.dirichlet(np.full(len(levels), 4))
        return rng.permutation([*levels, *levels, *rng.choice(levels, n, p=shares)][:n])

    odd = list(rng.choice(ODD_LEVELS, rng.integers(2, 6), replace=False))
    data = pd.DataFrame(
        {
            "a": draw(odd),
            "x": rng.normal(1, 1.5, n),
            "y": rng.normal(20, 3, n),
            "b": draw(["u", "v"]),
            "g": pd.Categorical(draw(["lo", "mid", "hi"]), ["lo", "unused", "mid", "hi"]),
            "o": pd.Categorical(draw(["q1", "q2", "q3"]), ["q1", "q2", "q3"], ordered=True),
            "t": draw([True, False]),
            "z": rng.uniform(0.3, 6, n),
            "k": draw([1, 2, 3, 10]),
            "w": rng.choice([0, 0.5, 1, 2, 7.25], n, p=[0.1, 0.2, 0.3, 0.2, 0.2]),
            "my group": draw(["s", "T", "u"]),
            "Sepal.Length": rng.normal(5, 1, n),
            "reaction time": rng.gamma(9, 40, n),
        }
    )
    data["y"] += data["x"] * rng.choice([0, 1, 2]) + 2 * data["t"]
    data["t"] = data["t"].astype("boolean")
    for name in rng.choice(list("axybgotzkw"), rng.integers(0, 4), replace=False):
        data[name] = data[name].mask(rng.random(n) < 0.06)
    return data


def new_rows(rng, data):
    """Other combinations of the same levels, with numbers beyond the fitted range."""
    new = pd.DataFrame({name: data[name].sample(12, random_state=rng).array for name in data})
    return new.assign(x=1.6 * new["x"], z=1.3 * new["z"])


def _terms(choose, variables, depth):
    if depth == 0 or choose.random() < 0.2:
        return choose.choice(variables)
    left, right = (_terms(choose, variables, depth - 1) for _ in range(2))
    operator = choose.choice([*"++++**::/-^", "%in%"])
    if operator == "^":
        return f"({left} + {right})^{choose.choice([2, 2, 3])}"
    text = f"{left} {operator} {right}"
    if operator == "+" and choose.random() < 0.15:
        flag = choose.choice(["0", "1", "-1", "-0"])
        return choose.choice([f"({flag} + {text})", f"({text} + {flag})"])
    return f"({text})" if choose.random() < 0.5 else text


def random_case(choose, data, newdata):
    variables = choose.sample(FACTORS, choose.randint(1, 3))
    variables += choose.sample(NUMBERS, choose.randint(0, 3))
    parts = [_terms(choose, variables, choose.randint(1, 3))]
    for extra, chance in ((".", 0.05), ("offset(z)", 0.08), ("offset(log(k))", 0.04), ("0", 0.1)):
        if choose.random() < chance:
            parts.insert(choose.randint(0, len(parts)), extra)
    right = " + ".join(parts) + choose.choice([""] * 12 + [" - 1", " + 1", " - x", " - 0"])
    case = {"data": data, "formula": f"{choose.choice(RESPONSES)} ~ {right}"}
    if choose.random() < 0.25:
        case["subset"] = choose.choice(SUBSETS)
    if choose.random() < 0.25:
        case["weights"] = choose.choice(["w", "1/z", "k^2", "w + 1"])
    if choose.random() < 0.2 and "(z < 3)" not in variables:  # R's update loses those brackets
        other = _terms(choose, [*variables, "x", "b"], 1)
        changes = [f". + {other}", f". - {other}", f". * {variables[0]}", ".^2", ". - 1", ". + 1"]
        changes += [other, f"{other} + .", ". + offset(x)", ". - offset(z)"]
        case["update"] = f"{choose.choice(['.', '.', '', 'abs(.)'])} ~ {choose.choice(changes)}"
    elif choose.random() < 0.25:
        case["formula"] += " + g"
        case["contrasts"] = {"g": choose.choice(CODINGS)}
    if not any(word in case["formula"] + case.get("update", "") for word in _NOT_PREDICTED):
        case["newdata"] = newdata
    return case


def random_models(seed, n_cases, per_frame=10):
    """Frames by name, and cases on them."""
    rng, choose = np.random.default_rng(seed), random.Random(seed)
    frames, cases = {}, []
    for i in range(n_cases // per_frame):
        frames[f"d{i}"] = data = random_frame(rng)
        frames[f"new{i}"] = new_rows(rng, data)
        cases += [random_case(choose, f"d{i}", f"new{i}") for _ in range(per_frame)]
    return frames, cases
