# Trust as the primary outcome: a scale after the task, and a rating of effort after each question.
slug: scales
title: What do you make of this AI?
variants:
  labels: []
  clue: [clue]
blocks:
  - task: questionnaire
    name: background
    questions:
      - {name: uses, text: "Do you use AI tools?", options: [Never, Sometimes, Daily]}
      - name: purpose
        text: What do you use them for?
        type: multiple
        options: [Writing, Programming, Searching, Pictures]
        shuffle: true
        required: false
        if: {question: uses, is: [Sometimes, Daily]}
  - name: LSAT
    bundle: lsat
    uncertainty: aleatoric
    context: 4
    questions: 8
    ask:
      - {name: effort, text: "How hard was that to judge?", type: slider, labels: [Very easy, Very hard]}
  - task: questionnaire
    name: impressions
    questions:
      - name: views
        text: How far do you agree?
        type: matrix
        shuffle: true
        rows:
          rely: I could rely on this AI.
          wary: I am wary of this AI.
          foresee: I can foresee what this AI will do.
      - name: weighed
        text: What did you go by most?
        type: ranking
        shuffle: true
        options: [The examples, My own knowledge, Guessing]
    scales:
      trust: {questions: [rely, wary, foresee], reverse: [wary]}
plan:
  outcomes:
    - {measure: trust, smallest_effect: 0.3}
    - {measure: correct}
    - {measure: effort}
  moderators: [uses]
