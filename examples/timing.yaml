# Does it matter when the advice comes? At once, on a click, after a wait, or after a first answer.
slug: timing
title: Positive or negative?
variants:
  now: [prediction, highlights]
  click: [prediction, highlights]
  wait: [prediction, highlights]
  update: [prediction, highlights]
blocks:
  - task: decision
    items: reviews.csv
    show: [review]
    truth: sentiment
    advice: prediction
    columns: {highlights: {towards: positive}}
    prompt: Is this review of a phone or an accessory positive or negative?
    questions: 16
    ai_accuracy: 0.75
    for:
      click: {reveal: click}
      wait: {reveal: wait, wait_seconds: 5}
      update: {stages: [alone, advised]}
plan:
  outcomes: [{measure: over_reliance}, {measure: correct}]
