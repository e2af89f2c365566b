"""Questions about the bundled data, whose answers from R are recorded in answers.json."""


def ask(what, **options):
    return {"what": what, **options}


def sizes(type=1, level=0.95, alternative="greater"):
    return [
        ask(what, type=type, partial=partial, level=level, alternative=alternative)
        for what in ("eta_squared", "omega_squared")
        for partial in (True, False)
    ]


def means(specs, adjust="tukey", **options):
    return [
        ask("means", specs=specs, **options),
        ask("pairs", specs=specs, adjust=adjust, **options),
    ]


def case(data, formula, *asks, **options):
    flat = [x for part in asks for x in (part if isinstance(part, list) else [part])]
    return {"data": data, "formula": formula, "asks": flat, **options}


TYPES = [ask("anova", type=2), ask("anova", type=3)]
ROBUST = [ask("robust", vcov=f"HC{i}") for i in range(4)]
CHECKS = [ask("influence"), ask("vif"), ask("shapiro")]

BUNDLED = [
    case(
        "Moore",
        "conformity ~ fcategory * partner.status",
        TYPES,
        ROBUST,
        CHECKS,
        ask("levene", groups=["fcategory", "partner.status"]),
        sizes(),
        sizes(2, 0.9, "two.sided"),
        sizes(3, 0.95, "less"),
        *(means("fcategory", x, by="partner.status") for x in ("tukey", "holm", "bonferroni")),
        means(["fcategory", "partner.status"], "holm"),
        means("fcategory", "none", vcov="HC3"),
        ask("joint_tests", specs="fcategory", by="partner.status"),
        ask("joint_tests", specs="fcategory", by="partner.status", vcov="HC3"),
    ),
    case(
        "ToothGrowth",
        "len ~ supp * factor(dose)",
        sizes(),
        means("dose", by="supp"),
        means("supp", by="dose"),
        means("supp", at={"dose": [0.5, 1]}),
        means(["supp", "dose"]),
    ),
    case(
        "chickwts",
        "weight ~ feed",
        sizes(1, 0.99, "two.sided"),
        means("feed", reverse=True),
        means("feed", at={"feed": ["soybean", "casein", "linseed"]}),
        ask("levene", groups=["feed"]),
    ),
    case(
        "Prestige",
        "prestige ~ log2(income) * type + education + women",
        TYPES,
        ROBUST,
        CHECKS,
        ask("breusch_pagan"),
        ask("levene", groups=["type"]),
        means("type"),
        means("type", by="income", at={"income": [4000, 12000], "women": 10}),
        means("type", at={"income": [4000, 8000, 20000]}),
        means("type", var="log2(income)"),
        means("type", var="income", step=1e-3),
    ),
    case(
        "iris",
        "Sepal.Length ~ Species * poly(Petal.Width, 2) + Sepal.Width",
        TYPES,
        ask("vif"),
        means("Species", var="Petal.Width", at={"Petal.Width": 1.5}, step=1e-7),
    ),
    case(
        "mtcars",
        "mpg ~ factor(cyl) * wt + am + offset(hp / 100)",
        ROBUST,
        ask("influence"),
        means("cyl"),
        means("am", by="cyl"),
        means("cyl", "holm", var="wt"),
        ask("joint_tests", specs="cyl", var="wt"),
        weights="qsec",
    ),
    case("mtcars", "mpg ~ wt * hp + disp", CHECKS, means("hp", var="wt", at={"hp": [100, 200]})),
    case("mtcars", "mpg ~ factor(cyl) + wt + wt:cyl", means("cyl"), means("cyl", var="wt")),
    case(
        "mtcars",
        "mpg ~ factor(cyl) * factor(gear)",
        ask("anova", type=2),
        ask("influence"),
        means("cyl"),
        means("cyl", by="gear"),
        means(["cyl", "gear"]),
        means(["cyl", "gear"], "holm"),
        means("gear", "bonferroni", by="cyl"),
        ask("joint_tests", specs="cyl", by="gear"),
    ),
    case("npk", "yield ~ block + N * P + K", TYPES, sizes(), means("N", by="P")),
    case("warpbreaks", "log(breaks) ~ 0 + wool * tension", TYPES, means("tension", by="wool")),
]
