# The MNIST study of Antorán et al. (2020), appendix B. The model was trained without dashed sevens
# and closed fours.
slug: mnist
title: Which digits puzzle the AI?
variants:
  labels: []
  clue: [clue]
blocks:
  - name: MNIST epistemic
    bundle: mnist479
    uncertainty: epistemic
    context: 8
    questions: 10
    uncertain_from: [dashed seven, closed four]
    certain_from: [plain seven, open four]
