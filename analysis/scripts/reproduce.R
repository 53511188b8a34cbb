# Recomputes the report's group means and planned effects with base R alone, from answers.csv and
# the plan in contrasts.csv and scales.csv. For systems that were compared or rated, it recomputes
# the win rates, strengths and mean ratings. Run it in this folder: Rscript reproduce.R
read <- function(file) {
  read.csv(file, colClasses = "character", na.strings = NULL, check.names = FALSE, encoding = "UTF-8")
}
answers <- read("answers.csv")
contrasts <- read("contrasts.csv")
scales <- read("scales.csv")
sequential <- any(answers$recruiting == "1" | answers$stopping == "extended")
if (any(answers$simulated == "1")) message("SIMULATED participants: no evidence about people.")
if (sequential) message("The intervals allow for repeated looks, and there are no p-values.")
if (any(answers$stopping %in% c("resized", "refilled", "early", "unplanned"))) {
  message("The sample wasn't as first planned: if the results decided it, the p-values are too small.")
}
if (is.null(answers[["role"]])) answers$role <- rep("question", nrow(answers))
if (is.null(answers[["item_stratum"]])) answers$item_stratum <- rep("", nrow(answers))
if (length(unique(answers$version)) > 1) answers$cohort <- paste0(answers$cohort, ", version ", answers$version)
answers <- answers[answers$excluded == "", ]

key <- function(...) paste(..., sep = "\r")
count <- function(x) length(unique(x))
distinct <- function(x, by) ave(as.numeric(factor(x)), by, FUN = count)
size <- function(by) ave(seq_along(by), by, FUN = length)
mean_of_means <- function(y, outer, inner) {
  ave(y / size(key(outer, inner)), outer, FUN = sum) / distinct(inner, outer)
}

# The rows with a value for a measure, as y: a column, a scale's score or a single rating.
measured <- function(measure, rows) {
  trials <- rows[rows$role == "question", ]
  scale <- scales[scales$scale == measure, ]
  if (any(trials[[measure]] != "")) {
    d <- cbind(trials[c("participant", "cohort", "variant", "block", "item", "item_stratum")], y = as.numeric(trials[[measure]]))
    return(transform(d[!is.na(d$y), ], has_items = TRUE))
  }
  d <- rows[rows$role == "questionnaire" & rows$answer != "", ]
  if (nrow(scale) == 0) {
    d <- d[d$item == measure, ]
    d$y <- as.numeric(d$answer)
  } else {
    d <- merge(d[c("participant", "cohort", "variant", "block", "item", "answer")], scale)
    d$y <- ifelse(d$reversed == "1", as.numeric(d$low) + as.numeric(d$high) - as.numeric(d$answer), as.numeric(d$answer))
    time <- key(d$participant, d$variant, d$block)
    d$y <- ave(d$y, time)
    d <- d[!duplicated(time) & size(time) == table(scale$block)[d$block], ]
  }
  data.frame(d[c("participant", "cohort", "variant", "block", "y")], item = rep(measure, nrow(d)),
             item_stratum = rep("", nrow(d)), has_items = rep(FALSE, nrow(d)))
}

outcome_rows <- function(test) {
  wanted <- if (test$block != "") answers$block == test$block else answers$block != test$baseline
  measured(test$measure, answers[wanted, ])
}

# Cells that share people are in one arm, which is named after its first cell.
arms <- function(d) {
  arm <- as.numeric(factor(d$cell))
  for (cell in unique(d$cell)) arm <- ave(ave(arm, d$participant, FUN = min), d$cell, FUN = min)
  key(d$cohort, arm)
}

# People with all the cells of their arm, items in every cell, and cohorts with two people in each.
comparable <- function(d, cells) {
  while (nrow(d) > 0) {
    arm <- sub(".*\r", "", arms(d))
    alone <- distinct(d$participant, key(d$cohort, d$cell)) < 2
    usable <- distinct(d$cell, d$participant) == distinct(d$cell, arm) &
      distinct(d$cell, key(d$cohort, d$item)) == cells & !d$cohort %in% d$cohort[alone]
    if (all(usable)) break
    d <- d[usable, ]
  }
  d
}

# The items of each stratum. If one has under four, or an item is in two, they all count as one.
strata <- function(d) {
  items <- lapply(split(d$item, d$item_stratum), unique)
  if (min(lengths(items)) < 4 || anyDuplicated(unlist(items))) list(unique(d$item)) else items
}

# A contrast with its two variances: for people and items both random, and for people alone.
estimate <- function(d, y) {
  group <- key(d$cohort, d$cell)
  arm <- arms(d)
  peers <- size(key(group, d$item))
  precision <- 1 / ave(ifelse(duplicated(group), 0, d$c^2 / distinct(d$participant, group)), d$cohort, FUN = sum)
  w <- d$c * precision / sum(precision[!duplicated(d$cohort)]) / (distinct(d$item, d$cohort) * peers)
  batches <- 1
  if (all(abs(tapply(ifelse(duplicated(group), 0, d$c), arm, sum)) < 1e-9)) {
    y <- y - mean_of_means(y - mean_of_means(y, key(arm, d$item), d$cell), d$participant, d$cell)
    if (!anyDuplicated(key(d$participant, d$item))) batches <- max(distinct(d$cell, arm))
  }
  value <- sum(w * y)
  share <- tapply(abs(w), d$item, sum) / sum(abs(w))
  excess <- tapply(w * y, d$item, sum) - share * value

  centre <- ifelse(peers > 1, ave(y, group, d$item), ave(y, group))
  u <- w * (y - centre) * sqrt(peers / pmax(peers - 1, 1))
  person <- function(x, FUN = sum) tapply(x, d$participant, FUN)
  by_arm <- function(x) tapply(x, person(arm, function(a) a[1]), sum)
  own <- person(u)
  v_people <- by_arm(own^2)
  f <- pmax(by_arm(person(1 - 1 / peers, mean)), 1)

  parts <- sapply(strata(d), function(items) {
    n <- length(items)
    df <- max(n - 1 - (batches - 1) * n / length(share), 1)
    bessel <- (n / df)^(if (n == length(share)) 1 else 2)
    v_items <- bessel * sum((excess[items] - mean(excess[items]))^2)
    part <- u * (d$item %in% items)
    squares <- person(part * ave(u, key(d$participant, d$item), FUN = sum))
    about_zero <- squares - 2 * own * person(part * share[d$item]) + own^2 * sum(share[items]^2)
    v_both <- bessel * by_arm(about_zero - (person(part) - own * sum(share[items]))^2 / n)
    c(items = v_items, both = sum(v_both), terms = (v_items^2 + sum(v_both^2 / f)) / df)
  })
  total <- rowSums(parts)
  v <- c(max(sum(v_people) + total[["items"]] - total[["both"]], sum(v_people), total[["both"]]), sum(v_people))
  terms <- sum(v_people^2 / f) + c(total[["terms"]], 0)
  list(value = value, v = v, df = pmax(v^2 / terms, 1), item_df = length(share) - batches)
}

# Analysis of covariance, with one slope fitted to the means of everyone who counts.
adjusted <- function(d, everyone) {
  arm <- arms(everyone)
  first <- !duplicated(everyone$participant)
  df <- sum(first) - count(arm) - 1
  residual <- everyone$y - mean_of_means(everyone$y, key(arm, everyone$item), everyone$cell)
  after <- mean_of_means(residual, everyone$participant, everyone$cell)[first]
  before <- (everyone$x - mean_of_means(everyone$x, arm, everyone$participant))[first]
  if (df < 1) return(estimate(d, d$y))
  squares <- if (sum(before^2) > 1e-20 * sum(everyone$x^2)) sum(before^2) else Inf
  slope <- sum(before * after) / squares
  found <- estimate(d, d$y - slope * d$x)
  slope_variance <- sum((after - slope * before)^2) / df / squares
  found$v <- found$v * (df + 1) / df + estimate(d, d$x)$value^2 * slope_variance
  found
}

effect <- function(cells) {
  test <- cells[1, ]
  rows <- outcome_rows(test)
  before <- measured(test$measure, answers[test$baseline != "" & answers$block == test$baseline, ])
  if (test$over == "time") {
    before <- before[before$participant %in% rows$participant, ]
    rows <- rbind(cbind(before, cell = rep(test$a, nrow(before))), cbind(rows, cell = rep(test$b, nrow(rows))))
  } else {
    rows$cell <- rows$variant
    if (any(rows$has_items)) rows$item <- key(rows$block, rows$item)
  }
  adjusting <- test$baseline != "" && test$over != "time"
  if (adjusting) {
    baselines <- tapply(before$y - ave(before$y, before$item), before$participant, mean)
    rows$x <- as.numeric(baselines[rows$participant])
    rows <- rows[!is.na(rows$x), ]
  }
  rows$c <- as.numeric(cells$coefficient)[match(rows$cell, cells$cell)]
  d <- comparable(rows[!is.na(rows$c), ], nrow(cells))
  found <- list(value = NA, v = NA, df = NA, people = count(d$participant), bound = Inf)
  if (nrow(d) == 0) return(found)
  found <- modifyList(found, if (adjusting) adjusted(d, rows) else estimate(d, d$y))
  if (found$v[2] <= 1e-20 * max(d$y^2) || (d$has_items[1] && found$item_df < 1)) found$v <- NA
  if (!d$has_items[1]) found[c("v", "df")] <- list(found$v[2], found$df[2])
  if (d$has_items[1] && all(rows$y %in% 0:1)) found$bound <- max(sum(abs(as.numeric(cells$coefficient))) / 2, abs(found$value))
  found
}

# The |t| that is reached by chance 1% of the time over a family's tests, however often one looks.
anytime_quantile <- function(df, people, tests) {
  shrink <- 5 / (5 + people)
  ratio <- ((0.01 / tests)^2 * shrink)^(1 / (df + 1))
  sqrt(df * (1 - ratio) / pmax(ratio - shrink, 0))
}

# Each interval has the level at which Holm's procedure tests its effect.
judge <- function(family) {
  tests <- split(family, as.numeric(family$test))
  effects <- lapply(tests, effect)
  p <- sapply(effects, function(e) max(2 * pt(-abs(e$value) / sqrt(e$v), e$df)))
  p_holm <- p.adjust(p, "holm", n = length(p))
  alpha <- 0.05 / (length(p) - pmin(rank(p, ties.method = "first") - 1, sum(p_holm < 0.05, na.rm = TRUE)))
  if (sequential) p[] <- p_holm[] <- NA
  do.call(rbind, Map(function(test, e, p, p_holm, alpha) {
    quantile <- if (sequential) anytime_quantile(e$df, e$people, length(tests)) else qt(1 - alpha / 2, e$df)
    half <- max(quantile * sqrt(e$v))
    if (!is.finite(half)) half <- NA
    data.frame(test[1, c("outcome", "contrast", "a", "b")], difference = e$value,
               ci_low = max(e$value - half, -e$bound), ci_high = min(e$value + half, e$bound), p, p_holm)
  }, tests, effects, p, p_holm, alpha))
}

# A tie counts half. Only a connected part with most of the systems gets Bradley-Terry strengths.
compared <- function(d) {
  systems <- sort(unique(c(d$a, d$b)))
  score <- c(a = 1, tie = 0.5, b = 0)[d$winner]
  wins <- tapply(c(score, 1 - score), list(factor(c(d$a, d$b), systems), factor(c(d$b, d$a), systems)), sum, default = 0)
  games <- wins + t(wins)
  reaches <- wins > 0 | diag(length(systems)) > 0
  for (step in 1:8) reaches <- reaches %*% reaches > 0
  main <- rowSums(reaches & t(reaches)) > length(systems) / 2
  strength <- rep(NA, length(systems))
  if (any(main)) {
    met <- which(upper.tri(games) & games > 0 & outer(main, main), arr.ind = TRUE)
    x <- outer(met[, 1], which(main), "==") - outer(met[, 2], which(main), "==")
    fit <- glm.fit(x[, -1, drop = FALSE], wins[met] / games[met], games[met], family = quasibinomial(), intercept = FALSE)
    strength[main] <- c(0, fit$coefficients) - mean(c(0, fit$coefficients))
  }
  data.frame(system = systems, win_rate = rowSums(wins) / rowSums(games), strength, mean = NA)
}

# Prompts weigh equally.
rated <- function(d) {
  means <- rowMeans(tapply(as.numeric(d$rating), d[c("system", "item")], mean), na.rm = TRUE)
  data.frame(system = names(means), win_rate = NA, strength = NA, mean = means)
}

ranked <- function(column, summarise) {
  d <- answers[answers$role == "judgement", ]
  if (is.null(d[[column]])) return(NULL)
  d <- d[d[[column]] != "", ]
  apart <- c("block", "variant", "criterion")
  do.call(rbind, lapply(split(d, key(d$block, d$variant, d$criterion)), function(own) {
    data.frame(own[1, apart], summarise(own), row.names = NULL)
  }))
}

rankings <- rbind(ranked("winner", compared), ranked("rating", rated))
if (!is.null(rankings)) {
  write.csv(rankings, row.names = FALSE)
  cat("\n")
  if (nrow(contrasts) == 0 && !any(answers$role == "question")) quit()
}

primary <- if (nrow(contrasts)) contrasts[1, ] else list(measure = answers$planned_outcome[1], block = "", baseline = "")
if (nrow(answers) == 0 || nrow(outcome_rows(primary)) == 0) {
  message("Nobody who counts has the primary outcome yet.")
  quit()
}
write.csv(aggregate(y ~ cohort + variant, outcome_rows(primary), mean), row.names = FALSE)
cat("\n")
if (nrow(contrasts)) write.csv(do.call(rbind, lapply(split(contrasts, contrasts$family), judge)), row.names = FALSE)
