# Do people decide better with advice, and with its reasons? examples/reviews_table.py made the table.
slug: reviews
title: Positive or negative?
variants:
  alone: []
  advice: [prediction]
  confidence: [prediction, confidence]
  highlights: [prediction, confidence, highlights]
blocks:
  - task: decision
    items: reviews.csv
    show: [review]
    truth: sentiment
    advice: prediction
    columns: {highlights: {towards: positive}}
    prompt: Is this review of a phone or an accessory positive or negative?
    stages: [alone, advised]
    questions: 16
