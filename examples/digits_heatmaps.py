"""Writes a bundle of images with heatmaps: a small network on MNIST, explained by Captum.

pip install captum
python examples/digits_heatmaps.py
studyplatform study create examples/digits.yaml
"""

import numpy as np
import pandas as pd
import torch
from captum.attr import IntegratedGradients
from PIL import Image
from torch import nn

import explainers
from explainers.data.builtin import FILES

DIGITS = [4, 7, 9]
TEST = slice(-400, None)

with np.load(FILES / "mnist479.npz") as mnist:  # LeCun, Cortes and Burges, CC BY-SA 3.0
    pixels = mnist["images"].reshape(-1, 28, 28)
    digits = mnist["digits"]
inputs = torch.tensor(pixels[:, None] / 255, dtype=torch.float32)
labels = torch.tensor(np.searchsorted(DIGITS, digits))

torch.manual_seed(0)
network = nn.Sequential(nn.Flatten(), nn.Linear(28 * 28, 32), nn.ReLU(), nn.Linear(32, 3))
optimizer = torch.optim.Adam(network.parameters(), 0.003)
for batch in torch.arange(4000).split(50):  # briefly, so that it makes enough errors to study
    optimizer.zero_grad()
    nn.functional.cross_entropy(network(inputs[batch]), labels[batch]).backward()
    optimizer.step()

probabilities = network(inputs[TEST]).softmax(dim=1).detach()
heatmaps = IntegratedGradients(network).attribute(inputs[TEST], target=probabilities.argmax(dim=1))

photos = [Image.fromarray(255 - image) for image in pixels[TEST]]  # dark ink on white
explainers.write_bundle(
    "runs/digits",
    pd.DataFrame({"image": photos, "digit": digits[TEST]}),
    target="digit",
    about="The AI reads a handwritten digit: a 4, a 7 or a 9.",
    noun="Picture",
    predictions=pd.DataFrame(probabilities.numpy(), columns=DIGITS),
    explanations=[explainers.Explanations("heatmap", frame=heatmaps, of="predicted class")],
    overwrite=True,
)
