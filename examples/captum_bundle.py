"""Writes a bundle from a model and attributions made elsewhere: Captum's integrated gradients.

python examples/captum_bundle.py
studyplatform study create examples/captum.yaml
"""

import pandas as pd
import torch
from captum.attr import IntegratedGradients
from sklearn.datasets import load_diabetes

import explainers

FEATURES = {"age": "Age", "bmi": "Body mass index", "bp": "Blood pressure", "s6": "Blood sugar"}

torch.manual_seed(0)
patients = load_diabetes(as_frame=True, scaled=False).frame  # Efron et al., 2004
table = patients[list(FEATURES)].assign(worse=(patients["target"] > 140).astype(int))
train = table[:250]
test = table[250:]


def standardised(rows: pd.DataFrame) -> torch.Tensor:
    known = train[list(FEATURES)]
    scores = (rows[list(FEATURES)] - known.mean()) / known.std()
    return torch.tensor(scores.to_numpy("float32"))


network = torch.nn.Sequential(torch.nn.Linear(4, 8), torch.nn.Tanh(), torch.nn.Linear(8, 2))
optimizer = torch.optim.Adam(network.parameters(), 0.02, weight_decay=0.01)
for _ in range(200):
    optimizer.zero_grad()
    loss = torch.nn.functional.cross_entropy(
        network(standardised(train)), torch.tensor(train["worse"])
    )
    loss.backward()
    optimizer.step()


def entropy(inputs: torch.Tensor) -> torch.Tensor:
    return torch.distributions.Categorical(logits=network(inputs)).entropy()


def uncertainty(rows: pd.DataFrame) -> pd.DataFrame:
    return pd.DataFrame({"total": entropy(standardised(rows)).detach().numpy()})


attributions = IntegratedGradients(entropy).attribute(standardised(test)).detach().numpy()
explainers.write_bundle(
    "runs/diabetes",
    test,
    target="worse",
    about="The AI looks at a patient with diabetes and predicts whether it will get much worse.",
    noun="Patient",
    columns={name: {"label": label} for name, label in FEATURES.items()},
    uncertainty=uncertainty,
    explanations=[
        explainers.Explanations(
            "gradients",
            "total",
            "attribution",
            pd.DataFrame(attributions, test.index, list(FEATURES)),
            of="uncertainty",
        )
    ],
    overwrite=True,
)
