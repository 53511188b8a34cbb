# A mixed 2x2. Everyone works with and without CLUEs, and half are made to take their time.
slug: factorial
title: When is the AI less sure?
factors:
  explanation:
    labels: []
    clue: [clue]
  pace:
    free: []
    slowed: []
within: [explanation]
cohorts:
  main: {places: 80}
blocks:
  - name: COMPAS
    bundle: compas
    uncertainty: epistemic
    context_by: paired
    questions: 12
    confidence: true
    for:
      slowed:
        intro: Take your time. You can leave each page after five seconds.
        least_seconds: 5
plan:
  outcomes:
    - {measure: correct}
    - {measure: confidence}
