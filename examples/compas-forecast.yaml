# Do SHAP values help people forecast the model? Run examples/compas_shap.py first.
slug: rearrest-forecast
title: What will the AI predict?
variants:
  labels: []
  shap: [shap]
blocks:
  - {task: prediction, bundle: runs/compas-shap, context: 6, questions: 10}
