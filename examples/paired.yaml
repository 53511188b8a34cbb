# Each question stands beside the nearest rejected item. `labels` adds a random certain item to it,
# and each other variant adds its own change or example.
slug: paired
title: Which cases is the AI less sure about?
variants:
  labels: []
  clue: [clue]
  sensitivity: [local-sensitivity]
  nearest: [nearest]
blocks:
  - {name: LSAT aleatoric, bundle: lsat, uncertainty: aleatoric, context_by: paired, questions: 8}
  - {name: COMPAS epistemic, bundle: compas, uncertainty: epistemic, context_by: paired, questions: 8}
