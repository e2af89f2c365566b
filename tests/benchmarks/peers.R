# Times R on one table. Usage: Rscript peers.R DATA.csv FORMULA WEIGHTED BUDGET JOB...
suppressMessages({
  library(jsonlite); library(fixest); library(car); library(emmeans); library(sandwich)
})
args <- commandArgs(trailingOnly = TRUE)
classes <- sapply(read.csv(args[1], nrows = 100, na.strings = ""), class)
d <- read.csv(args[1], na.strings = "", colClasses = classes)
f <- as.formula(args[2])
w <- if (as.logical(args[3])) d$w
budget <- as.numeric(args[4])
setFixest_nthreads(0)
setFixest_notes(FALSE)

# Built on first use, which is in the run that warms a job up.
delayedAssign("m", lm(f, d))
delayedAssign("sum_coded", lm(f, d, contrasts = lapply(m$contrasts, function(...) "contr.sum")))
delayedAssign("fast", feols(f, d))

jobs <- list(
  lm = function() { fit <- lm(f, d, weights = w); print(summary(fit)); print(anova(fit)) },
  fixest = function() coeftable(feols(f, d, weights = w)),
  predict = function() predict(m, d),
  predict_fixest = function() predict(fast, d),
  intervals = function() predict(m, d, interval = "prediction"),
  types = function() { print(Anova(m, type = 2)); print(Anova(sum_coded, type = 3)) },
  means = function() { e <- emmeans(m, "a"); print(e); print(pairs(e)) },
  influence = function() {
    i <- lm.influence(m, do.coef = FALSE)
    list(i$hat, cooks.distance(m, i), rstandard(m, i), rstudent(m, i))
  },
  hc3 = function() vcovHC(m, "HC3"),
  diagnostics = function() { png(tempfile()); par(mfrow = c(2, 2)); plot(m); dev.off() },
  permutations = function() {
    for (i in 1:999) { d$y <- sample(d$y); anova(lm(f, d)) }
  }
)

measure <- function(work) {
  before <- sum(gc(reset = TRUE)[, 2])
  times <- c()
  repeat {
    start <- Sys.time()
    work()
    times <- c(times, as.numeric(Sys.time() - start, units = "secs"))
    if (length(times) == 1) peak <- sum(gc()[, 6]) - before
    if (times[1] > 5 * budget || length(times) > 300) break
    if (length(times) > 3 && sum(times[-1]) > budget) break
  }
  list(ms = 1000 * median(if (length(times) > 1) times[-1] else times), mb = peak)
}

wanted <- args[-(1:4)]
if (!any(wanted %in% c("lm", "fixest", "permutations"))) invisible(list(m, sum_coded, fast))
sink(nullfile())
results <- suppressMessages(lapply(jobs[wanted], measure))
sink()
cat(toJSON(results, auto_unbox = TRUE), "\n")
