# Everyone gets all three variants, in an order from a Williams square. The 18 questions are dealt
# into three parts, each with its own examples, and a short scale follows each variant.
slug: within
title: When is the AI less sure?
variants:
  labels: []
  clue: [clue]
  nearest: [nearest]
within: true
cohorts:
  main: {places: 60}
blocks:
  - {name: LSAT, bundle: lsat, uncertainty: aleatoric, context: 4, questions: 18}
  - task: questionnaire
    name: impressions
    each_level: true
    questions:
      - {name: understood, type: likert, text: The examples in this part showed me when the AI is less sure.}
plan:
  outcomes:
    - {measure: correct}
    - {measure: understood}
