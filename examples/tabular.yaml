# The tabular study of Antorán et al. (2020), section 4.2: 24 questions in four blocks.
# `studyplatform demo` trains the bundles. With your own, put their paths here instead.
slug: tabular
title: When is the AI less sure?
variants:
  labels: []
  clue: [clue]
blocks:
  - {name: LSAT epistemic, bundle: lsat, uncertainty: epistemic, context: 6, questions: 6}
  - {name: LSAT aleatoric, bundle: lsat, uncertainty: aleatoric, context: 6, questions: 7}
  - {name: COMPAS epistemic, bundle: compas, uncertainty: epistemic, context: 4, questions: 6}
  - {name: COMPAS aleatoric, bundle: compas, uncertainty: aleatoric, context: 4, questions: 5}
