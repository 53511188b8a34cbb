# Everyone first works without explanations. Then one variant studies CLUEs, and both practise and
# work on matched items. Half of the participants get the two draws the other way round.
slug: before-after
title: When is the AI less sure?
variants:
  labels: []
  clue: [clue]
cohorts:
  main: {places: 80}
blocks:
  - {name: before, bundle: lsat, uncertainty: aleatoric, context: 6, questions: 8, explained: false}
  - name: after
    bundle: lsat
    repeats: before
    matched: true
    practice: 2
    ask:
      - {name: ease, type: likert, text: That question was easy to answer.}
plan:
  outcomes:
    - {measure: correct, block: after, baseline: before}
    - {measure: ease, block: after}
