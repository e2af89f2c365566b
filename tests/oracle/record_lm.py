"""Records R's answers on the bundled data in lm.json. Run: python -m tests.oracle.record_lm"""

import json
from pathlib import Path

from lmmagic import datasets
from tests.oracle.lm_answers import ask_r

ANSWERS = Path(__file__).with_name("lm.json")
CASES = [
    ("PlantGrowth", "weight ~ group", {}),
    ("PlantGrowth", "weight ~ 0 + group", {}),
    ("PlantGrowth", "weight ~ 1", {}),
    ("warpbreaks", 'breaks ~ relevel(tension, ref = "H")', {}),
    ("ToothGrowth", "len ~ supp * factor(dose)", {}),
    ("ToothGrowth", "len ~ supp * ordered(dose)", {}),
    ("ToothGrowth", "len ~ supp / log2(dose)", {}),
    ("ToothGrowth", "len ~ interaction(supp, dose)", {}),
    ("warpbreaks", "breaks ~ wool * tension", {}),
    ("warpbreaks", "breaks ~ wool:tension", {}),
    ("warpbreaks", "sqrt(breaks) ~ tension + wool %in% tension", {}),
    ("warpbreaks", "breaks ~ wool * tension", {"subset": '!(wool == "B" & tension == "H")'}),
    *(
        ("warpbreaks", "breaks ~ wool * tension", {"contrasts": {"tension": f"contr.{name}"}})
        for name in ("sum", "helmert", "poly", "sdif", "SAS")
    ),
    ("mtcars", "mpg ~ .", {}),
    ("mtcars", "log(mpg) ~ . - disp - drat", {}),
    ("mtcars", "mpg ~ (wt + hp + qsec)^2", {}),
    ("mtcars", "mpg ~ wt * factor(cyl) + hp", {"update": "log(.) ~ . - wt:factor(cyl) + am"}),
    ("mtcars", "100/mpg ~ scale(wt) * I(am == 1)", {"weights": "1/disp"}),
    ("mtcars", "mpg ~ wt + I(2 * wt) + hp", {}),
    ("mtcars", "mpg ~ factor(cyl) * factor(gear)", {}),
    ("mtcars", "mpg ~ cut(hp, c(0, 100, 180, Inf)) + I(wt > 3)", {"update": ". ~ .^2"}),
    ("iris", "Sepal.Length ~ Petal.Width * Species", {}),
    ("iris", "Sepal.Length ~ poly(Petal.Length, Petal.Width, degree = 2)", {}),
    ("cars", "dist ~ poly(speed, 3)", {}),
    ("cars", "dist ~ 0 + speed + I(speed^2)", {}),
    ("cars", "dist ~ bs(speed, df = 5)", {}),
    ("trees", "log(Volume) ~ log(Height) + offset(2 * log(Girth))", {}),
    ("airquality", "Ozone ~ Solar.R + Wind * ns(Temp, df = 3)", {}),
    ("airquality", "Ozone ~ Wind + is.na(Solar.R)", {"subset": "Month %in% 5:7"}),
    ("airquality", "Temp ~ Wind", {"subset": "Ozone > 20"}),
    ("npk", "yield ~ block + N*P*K", {}),
    ("chickwts", "weight ~ feed", {}),
    ("Moore", "conformity ~ fcategory * partner.status", {}),
    ("Prestige", "prestige ~ log2(income) + education * type", {}),
    ("pets", "health ~ pet + alone", {}),
    ("recid", "arrest ~ emp1 * highschool", {}),
]


def new_rows(data):
    return data.iloc[:: len(data) // 4]


def main():
    frames = {name: datasets.load(name) for name, _, _ in CASES}
    frames |= {f"new {name}": new_rows(data) for name, data in frames.items()}
    cases = [
        {"data": name, "newdata": f"new {name}", "formula": formula, **options}
        for name, formula, options in CASES
    ]
    answers = ask_r("Rscript", frames, cases)
    lines = [json.dumps(case | {"expected": x}) for case, x in zip(cases, answers, strict=True)]
    ANSWERS.write_text("[\n" + ",\n".join(lines) + "\n]\n")


if __name__ == "__main__":
    main()
