"""The predictive model, its uncertainty, and the generative model that keeps CLUEs plausible."""
