# The replies of compare.yaml, rated one at a time.
slug: ratings
title: How good is this reply?
record: all
blocks:
  - task: rate
    items: replies.csv
    show: [review]
    output: reply
    truth: rating
    intro: A phone shop has drafted replies to its customers' reviews.
    criteria:
      - {name: fluent, text: "How well is it written?"}
      - {name: relevant, text: "Does it respond to the review?", options: [Not at all, Partly, Fully]}
    questions: 15
    raters: 3
