# The peers of table_trials.py. Prints JSON: the seconds that the fits took once the data were in
# memory, and their variances.
#
#   Rscript peer_trials.R both|random PLOTS.csv
#   Rscript peer_trials.R gblup DOSAGES.bin PHENOTYPES.csv
arguments <- commandArgs(trailingOnly = TRUE)

fit_trial <- function(file, both) {
  loadNamespace("lme4")
  plots <- na.omit(read.csv(file))
  plots$genotype <- factor(plots$genotype)
  plots$cell <- factor(paste(plots$environment, plots$replicate))
  plots$genotype_environment <- factor(paste(plots$environment, plots$genotype))
  rest <- "value ~ 0 + cell + (1 | genotype_environment)"
  if (!is.null(plots$block)) {
    plots$block <- factor(paste(plots$cell, plots$block))
    rest <- paste(rest, "+ (1 | block)")
  }
  time <- system.time({
    fit <- lme4::lmer(as.formula(paste(rest, "+ (1 | genotype)")), plots)
    if (both) lme4::lmer(as.formula(paste(rest, "+ genotype")), plots)
  })
  list(seconds = time[["elapsed"]], genetic = lme4::VarCorr(fit)$genotype[1], residual = sigma(fit)^2)
}

# The file has a byte for each call, one marker after another.
fit_gblup <- function(file, phenotypes) {
  loadNamespace("rrBLUP")
  y <- read.csv(phenotypes)$value
  calls <- matrix(as.numeric(readBin(file, "raw", file.size(file))) - 1, nrow = length(y))
  time <- system.time(fit <- rrBLUP::mixed.solve(y, K = rrBLUP::A.mat(calls)))
  list(seconds = time[["elapsed"]], genetic = fit$Vu, residual = fit$Ve)
}

result <- switch(arguments[1],
  gblup = fit_gblup(arguments[2], arguments[3]),
  fit_trial(arguments[2], both = arguments[1] == "both")
)
cat(jsonlite::toJSON(result, auto_unbox = TRUE, digits = NA))
