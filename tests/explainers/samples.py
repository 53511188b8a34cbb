"""Made-up data for tests."""

import io
import zipfile

import numpy as np
import pandas as pd


def houses(rows=150):
    rng = np.random.default_rng(0)
    area = rng.normal(90, 25, rows).round(1)
    town = rng.choice(["NA", "None", "Old town"], rows)
    premium = np.where(town == "NA", 300, 0)
    price = (1500 + 20 * area + premium + rng.normal(0, 400, rows)).round(2)
    rooms = rng.integers(1, 5, rows)
    return pd.DataFrame({"area": area, "town": town, "rooms": rooms, "price": price})


def zipped(files):
    buffer = io.BytesIO()
    with zipfile.ZipFile(buffer, "w") as archive:
        for name, data in files.items():
            archive.writestr(name, data)
    buffer.seek(0)
    return buffer
