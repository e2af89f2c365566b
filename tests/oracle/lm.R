# What R answers for each model of a request. Usage: Rscript lm.R REQUEST.json ANSWERS.json
suppressMessages({library(jsonlite); library(splines); library(MASS)})
icuSetCollate(locale = "en_US")
options(width = 10000, warn = -1)
args <- commandArgs(trailingOnly = TRUE)
request <- fromJSON(args[1], simplifyVector = FALSE)

read_column <- function(column) {
  values <- unlist(lapply(column$values, function(x) if (is.null(x)) NA else x))
  if (!is.null(column$levels)) factor(values, unlist(column$levels), ordered = column$ordered)
  else if (is.numeric(values)) as.double(values) else values
}
frames <- lapply(request$frames, function(frame) {
  data.frame(lapply(frame, read_column), check.names = FALSE)
})
columns <- function(...) lapply(list(...), function(x) I(unname(x)))

# Where rounding decides which columns are aliased, or the fit is perfect, programs need not agree.
is_borderline <- function(model) {
  x <- model.matrix(model) * sqrt(if (is.null(model$weights)) 1 else model$weights)
  norms <- sqrt(colSums(x^2))
  kept <- !is.na(coef(model))
  y <- fitted(model) + residuals(model)
  deviance(model) <= 1e-20 * sum(y^2) || any(norms > 0 & norms < 1e-9) ||
    qr(x, tol = 1e-11)$rank != model$rank ||
    (any(kept) && kappa(t(t(x[, kept]) / norms[kept]), exact = TRUE) > 1e5)
}

# With aliased columns, R calls a row of zeros inestimable, and overlooks an NA in such a column.
predictions <- function(model, new) {
  ask <- function(rule) {
    predict(model, new, interval = "prediction", level = 0.9, weights = 1,
            rankdeficient = rule, tol = 1e-8)
  }
  p <- ask("NA")
  right <- delete.response(terms(model))
  x <- model.matrix(right, model.frame(right, new, na.action = na.pass, xlev = model$xlevels))
  size <- rowSums(abs(x))
  p[size %in% 0, ] <- ask("simple")[size %in% 0, ]
  p[is.na(size), ] <- NA
  p
}

answer <- function(case) {
  data <- frames[[case$data]]
  call <- call("lm", as.formula(case$formula), data = quote(data))
  call$contrasts <- case$contrasts
  if (!is.null(case$weights)) call$weights <- str2lang(case$weights)
  if (!is.null(case$subset)) call$subset <- str2lang(case$subset)
  model <- eval(call)
  if (!is.null(case$update)) model <- update(model, as.formula(case$update))
  report <- summary(model)
  coefficient <- function(j) replace(coef(model), !is.na(coef(model)), coef(report)[, j])
  table <- anova(model)
  out <- list(
    borderline = is_borderline(model),
    terms = I(labels(terms(model))),
    coefficients = columns(
      term = as.character(names(coef(model))), estimate = coef(model), std_error = coefficient(2),
      p_value = coefficient(4), conf_low = confint(model)[, 1]),
    fit = list(
      nobs = nobs(model), df_residual = model$df.residual, sigma = report$sigma,
      r_squared = report$r.squared, adj_r_squared = report$adj.r.squared,
      aic = AIC(model), bic = BIC(model)),
    anova1 = columns(
      term = rownames(table), df = table$Df, sum_sq = table$`Sum Sq`,
      statistic = table$`F value`, p_value = table$`Pr(>F)`),
    residuals = I(head(unname(residuals(model)), 5)),
    printed = I(capture.output(print(report)))
  )
  if (!is.null(case$newdata) && model$rank > 0) try(silent = TRUE, {
    p <- predictions(model, frames[[case$newdata]])
    out$predict <- columns(fit = p[, 1], lwr = p[, 2], upr = p[, 3])
  })
  out
}

lines <- vapply(request$cases, function(case) {
  out <- tryCatch(answer(case), error = function(e) list(error = conditionMessage(e)))
  toJSON(out, auto_unbox = TRUE, digits = I(13), na = "null")
}, "")
writeLines(c("[", paste(lines, collapse = ",\n"), "]"), args[2], useBytes = TRUE)
