# Do SHAP values help people rely on advice when it is right? Run examples/compas_shap.py first.
slug: rearrest
title: Who will be arrested again?
variants:
  advice: [prediction]
  shap: [prediction, shap]
blocks:
  - task: decision
    items: runs/compas-shap
    prompt: Will $name be arrested again within two years?
    stages: [alone, advised]
    questions: 16
