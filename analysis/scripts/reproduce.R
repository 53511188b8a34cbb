# Recomputes the report's group means and differences from answers.csv, with base R alone.
# Run it in this folder: Rscript reproduce.R
answers <- read.csv("answers.csv", colClasses = "character", na.strings = NULL, encoding = "UTF-8")
answers$y <- as.numeric(answers[[answers$planned_outcome[1]]])
answers <- answers[answers$excluded == "" & !is.na(answers$y), ]
if (length(unique(answers$version)) > 1) answers$cohort <- paste0(answers$cohort, ", version ", answers$version)
answers$item <- paste(answers$block, answers$item)
variants <- unique(answers$variant[order(as.numeric(answers$variant_order))])
count <- function(x) length(unique(x))
within_groups <- function(x, ..., FUN) ave(as.numeric(factor(x)), ..., FUN = FUN)
sequential <- any(answers$recruiting == "1" | answers$stopping == "extended")

# The |t| that is reached by chance 1% of the time over all pairs, however often one looks.
anytime_quantile <- function(df, people) {
  shrink <- 5 / (5 + people)
  ratio <- ((0.01 / choose(length(variants), 2))^2 * shrink)^(1 / (df + 1))
  sqrt(df * (1 - ratio) / max(ratio - shrink, 0))
}

# b - a, item by item within cohorts, with both people and items treated as random.
compare <- function(a, b) {
  d <- answers[answers$variant %in% c(a, b), ]
  d <- d[within_groups(d$variant, d$cohort, d$item, FUN = count) == 2, ]
  d$n <- within_groups(d$participant, d$cohort, d$variant, FUN = count)
  d <- d[ave(d$n, d$cohort, FUN = function(n) min(n, Inf)) >= 2, ]
  if (count(d$item) < 2) return(NULL)
  group <- paste(d$cohort, d$variant)
  peers <- ave(d$y, group, d$item, FUN = length)
  precision <- 1 / ave(ifelse(duplicated(group), 0, 1 / d$n), d$cohort, FUN = sum)
  w <- precision / (within_groups(d$item, d$cohort, FUN = count) * peers)
  w <- ifelse(d$variant == b, w, -w) / sum(w[d$variant == b])
  centre <- ifelse(peers > 1, ave(d$y, group, d$item), ave(d$y, group))
  u <- w * (d$y - centre) * sqrt(peers / pmax(peers - 1, 1))
  estimate <- sum(w * d$y)
  share <- tapply(pmax(w, 0), d$item, sum)
  k <- length(share)
  v_items <- k / (k - 1) * sum((tapply(w * d$y, d$item, sum) - share * estimate)^2)
  person <- function(x, FUN = sum) tapply(x, d$participant, FUN)
  by_group <- function(x) tapply(x, person(group, function(g) g[1]), sum)
  own <- person(u)
  v_people <- by_group(own^2)
  v_both <- k / (k - 1) * by_group(person(u^2) - 2 * own * person(u * share[d$item]) + own^2 * sum(share^2))
  f <- pmax(by_group(person(1 - 1 / peers, mean)), 1)
  v <- max(sum(v_people) + v_items - sum(v_both), sum(v_both))
  df <- max(v^2 / (sum(v_people^2 / f) + (v_items^2 + sum(v_both^2 / f)) / (k - 1)), 1)
  half <- sqrt(v) * if (sequential) anytime_quantile(df, count(d$participant)) else qt(0.975, df)
  if (!is.finite(half)) half <- NA
  p <- if (sequential) NA else 2 * pt(-abs(estimate) / sqrt(v), df)
  bound <- if (all(answers$y %in% 0:1)) 1 else Inf
  data.frame(a, b, difference = estimate, ci_low = max(estimate - half, -bound),
             ci_high = min(estimate + half, bound), p, df)
}

if (any(answers$simulated == "1")) message("SIMULATED participants: no evidence about people.")
if (sequential) message("The intervals allow for repeated looks, and there are no p-values.")
if (any(answers$stopping %in% c("resized", "refilled", "early", "unplanned"))) message("The sample wasn't as first planned: if the results decided it, the p-values are too small.")
write.csv(aggregate(y ~ cohort + variant, answers, mean), row.names = FALSE)
cat("\n")
if (length(variants) > 1) {
  pairs <- combn(variants, 2)
  write.csv(do.call(rbind, Map(compare, pairs[1, ], pairs[2, ])), row.names = FALSE)
}
