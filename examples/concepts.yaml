# People correct a concept model's attributes, with and without being told where to look.
slug: concepts
title: Help the AI read digits
variants:
  unaided: [live-prediction]
  guided: [suggest-change, uncertainty, live-prediction]
blocks:
  - {name: Digit strips, task: concepts, bundle: digit-strips, questions: 10, budget: 2, balanced: true}
plan:
  outcome: error
