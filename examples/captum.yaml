# A study on attributions from Captum. Run examples/captum_bundle.py first.
slug: attributions
title: When is the AI less sure about a patient?
variants:
  labels: []
  gradients: [gradients]
blocks:
  - {bundle: runs/diabetes, context: 6, questions: 10}
