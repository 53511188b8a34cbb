# Does a heatmap help people notice the AI's errors? Run examples/digits_heatmaps.py first.
slug: digits
title: Which digit is it?
variants:
  advice: [prediction]
  heatmap: [prediction, heatmap]
blocks:
  - task: decision
    items: runs/digits
    prompt: Which digit did the writer mean?
    questions: 12
    ai_accuracy: 0.75
