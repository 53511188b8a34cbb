# Which of three language models writes the best replies? replies_table.py made the table.
slug: replies
title: Which reply is better?
record: all
blocks:
  - task: compare
    items: replies.csv
    show: [review]
    output: reply
    truth: better
    intro: A phone shop has drafted replies to its customers' reviews.
    criteria:
      helpful: Which reply would you rather get?
      fluent: Which is better written?
    reason: optional
    questions: 15
    raters: 3
