"""Writes a bundle from gradient boosting on COMPAS, with SHAP values for every item.

pip install shap xgboost
python examples/compas_shap.py
studyplatform study create examples/compas.yaml
"""

import pandas as pd
import shap
from xgboost import XGBClassifier

import explainers
from explainers.data.builtin import FILES

TARGET = "two_year_recid"
COLUMNS = {
    "age_cat": {"label": "Age"},
    "sex": {"label": "Sex"},
    "c_charge_degree": {"label": "Charge", "levels": {"F": "Felony", "M": "Misdemeanor"}},
    "juvenile_count": {"label": "Offences as a juvenile"},
    "priors_count": {"label": "Earlier offences"},
    "days_served": {"label": "Days spent in jail"},
    TARGET: {"label": "Two years later", "levels": {0: "Not arrested again", 1: "Arrested again"}},
}

people = pd.read_csv(FILES / "compas.csv", usecols=list(COLUMNS))  # ProPublica, 2016
people = people.astype(dict.fromkeys(["age_cat", "sex", "c_charge_degree"], "category"))
test = people.sample(1000, random_state=0)
train = people.drop(test.index)

model = XGBClassifier(n_estimators=50, max_depth=3, learning_rate=0.1, enable_categorical=True)
model.fit(train.drop(columns=TARGET), train[TARGET])

explainers.write_bundle(
    "runs/compas-shap",
    test,
    target=TARGET,
    about="The AI looks at a person charged with a crime and predicts whether they will be "
    "arrested again within two years.",
    noun="Person",
    columns=COLUMNS,
    model=model,
    explanations={"shap": shap.TreeExplainer(model)(test.drop(columns=TARGET))},
    overwrite=True,
)
