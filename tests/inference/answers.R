# What car, emmeans, effectsize and sandwich answer for each case. Run by oracle.py.
# Usage: Rscript answers.R CASES.json OUT.json
suppressMessages({
  library(jsonlite); library(car); library(emmeans); library(effectsize); library(sandwich)
})
args <- commandArgs(trailingOnly = TRUE)
# emmeans has no column of bounds where nothing is estimable.
columns <- function(...) lapply(list(...), function(x) I(if (is.null(x)) NA else unname(x)))

fit <- function(case, data, contrasts = NULL) {
  call <- call("lm", as.formula(case$formula), data = quote(data), contrasts = contrasts)
  if (!is.null(case$weights)) call$weights <- str2lang(case$weights)
  eval(call)
}

table_of <- function(case, data, type) {
  model <- fit(case, data)
  if (type == 3 && length(model$contrasts)) {
    model <- fit(case, data, lapply(model$contrasts, function(...) "contr.sum"))
  }
  if (type == 1) anova(model) else Anova(model, type = type)
}

margins <- function(model, data, ask) {
  options <- list(model, unlist(ask$specs), by = unlist(ask$by), data = data)
  if (!is.null(ask$at)) options$at <- lapply(ask$at, unlist)
  if (!isTRUE(ask$nested)) options["nesting"] <- list(NULL)
  if (!is.null(ask$vcov)) options$vcov. <- vcovHC(model, ask$vcov)
  if (is.null(ask$var)) return(do.call(emmeans, options))
  # The default step gives the slope of a chord, which is off in the third digit on a curve.
  do.call(emtrends, c(options, var = ask$var, delta.var = ask$step))
}

# effectsize's search for a bound can stop 0.003 short, so here the same equation is solved.
solved_bounds <- function(x, table, ask) {
  df_residual <- table["Residuals", "Df"]
  bound <- function(share, df, chance) {
    f <- share / (1 - share) * df_residual / df
    gap <- function(b) pf(f, df, df_residual, b / (1 - b) * df_residual) - chance
    if (gap(0) <= 0) 0 else uniroot(gap, c(0, 0.99), tol = 1e-12)$root
  }
  df <- table[x$Parameter, "Df"]
  tail <- (1 - ask$level) / if (ask$alternative == "less") 1 else 2
  x$CI_high <- mapply(bound, x[[2]], df, tail)
  if (ask$alternative != "less") x$CI_low <- mapply(bound, x[[2]], df, 1 - tail)
  x
}

answer <- function(ask, case, data) {
  model <- fit(case, data)
  switch(ask$what,
    anova = {
      x <- table_of(case, data, ask$type)
      x <- x[!rownames(x) %in% c("(Intercept)", "Residuals"), ]
      columns(df = x$Df, sum_sq = x$`Sum Sq`)
    },
    eta_squared = , omega_squared = {
      x <- get(ask$what)(table_of(case, data, ask$type), partial = ask$partial, ci = ask$level,
                         alternative = ask$alternative, verbose = FALSE)
      if (ask$alternative != "greater") x <- solved_bounds(x, table_of(case, data, ask$type), ask)
      columns(estimate = x[[2]], conf_low = x$CI_low, conf_high = x$CI_high)
    },
    influence = lapply(columns(hat = hatvalues(model), cooks_d = cooks.distance(model),
                               rstandard = rstandard(model), rstudent = rstudent(model)), head, 12),
    robust = columns(std_error = sqrt(diag(vcovHC(model, ask$vcov)))),
    vif = columns(gvif = as.matrix(vif(model))[, 1]),
    levene = {
      x <- leveneTest(residuals(model, "pearson"), interaction(data[unlist(ask$groups)], drop = TRUE))
      columns(statistic = x$`F value`[1], df = x$Df[1], df_residual = x$Df[2], p_value = x$`Pr(>F)`[1])
    },
    breusch_pagan = with(ncvTest(do.call(lm, list(formula(model), data))),
                         columns(statistic = ChiSquare, p_value = p)),
    shapiro = with(shapiro.test(weighted.residuals(model)), columns(statistic = statistic, p_value = p.value)),
    means = {
      x <- summary(margins(model, data, ask))
      columns(estimate = x[[attr(x, "estName")]], std_error = x$SE, conf_low = x$lower.CL)
    },
    pairs = {
      x <- pairs(margins(model, data, ask), adjust = ask$adjust, reverse = isTRUE(ask$reverse))
      x <- summary(x, infer = TRUE)
      columns(contrast = as.character(x$contrast), estimate = x$estimate, std_error = x$SE,
              p_value = x$p.value, conf_low = x$lower.CL)
    },
    joint_tests = {
      x <- test(pairs(margins(model, data, ask)), joint = TRUE)
      columns(df = x$df1, p_value = x$p.value)
    }
  )
}

lines <- vapply(fromJSON(args[1], simplifyVector = FALSE), function(case) {
  data <- read.csv(case$file, na.strings = "", check.names = FALSE)
  for (name in names(case$levels)) data[[name]] <- factor(data[[name]], unlist(case$levels[[name]]))
  data <- droplevels(na.omit(data[c(all.vars(as.formula(case$formula)), case$weights)]))
  answers <- lapply(case$asks, function(ask) suppressWarnings(suppressMessages(answer(ask, case, data))))
  toJSON(answers, digits = I(12), na = "null")
}, "")
writeLines(c("[", paste(lines, collapse = ",\n"), "]"), args[2])
