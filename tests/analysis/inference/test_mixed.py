import json

import numpy as np
import pandas as pd

import analysis
from tests.analysis.samples import answers
from tests.support import cli, reference


def printed_terms(file, *options):
    printed = cli("analyze", reference(f"reference/{file}"), "--json", *options).stdout
    return pd.DataFrame(json.loads(printed)["mixed_model"]["terms"])


def test_the_logistic_model_agrees_with_lme4():
    terms = printed_terms("verbagg.csv")
    assert np.allclose(terms["estimate"], [-0.2338, 0.3069], rtol=0.005)
    assert np.allclose(terms["se"], [0.2490, 0.1950], rtol=0.005)


def test_the_linear_model_agrees_with_lme4():
    options = ["--participant=worker_id", "--variant=condition", "--item=q_id", "--outcome=error"]
    terms = printed_terms("apartments.csv", *options)
    assert np.allclose(terms["estimate"], [0.20603, 0.03346, -0.07438, 0.05502], rtol=0.005)
    assert np.allclose(terms["se"], [0.02254, 0.01049, 0.01057, 0.01059], rtol=0.005)


def test_no_model_is_fitted_while_recruiting():
    report = analysis.analyze(answers((60, 60), 24, treated=0.85), recruiting=True)
    assert report.mixed_model.terms.empty
