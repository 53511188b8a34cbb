"""Made-up data for tests."""

import io
import zipfile

import numpy as np
import pandas as pd
from PIL import Image

import explainers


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


def read_csv_text(folder, text):
    """The dataset of houses that a file with this text gives."""
    path = folder / "houses.csv"
    path.write_bytes(text.encode())
    return explainers.read_data(path, target="price")


def write_red_and_green_images(folder):
    """A subfolder for each class, with images whose sides are not multiples of four."""
    rng = np.random.default_rng(0)
    for number in range(80):
        channel = number % 2
        pixels = rng.integers(0, 120, (14, 18, 3), np.uint8)
        pixels[:, :, channel] += rng.integers(0, 60, dtype=np.uint8)
        subfolder = folder / ["red", "green"][channel]
        subfolder.mkdir(parents=True, exist_ok=True)
        Image.fromarray(pixels).save(subfolder / f"{number}.PNG")
    (folder / "green" / "._0.png").write_text("left by macOS")
    return folder


def voyagers(rows=300):
    """Passengers with gaps, a date, and columns that go together in several ways."""
    rng = np.random.default_rng(1)
    deck = rng.integers(1, 4, rows)
    siblings = rng.choice(4, rows, p=[0.6, 0.2, 0.1, 0.1])
    parents = rng.choice(3, rows, p=[0.6, 0.2, 0.2])
    age = rng.integers(1, 70, rows)
    fare = rng.gamma(4, 8, rows).round(2)
    tax = rng.gamma(3, 3, rows).round(2)
    odds = (fare - 32) / 12 + (2 - deck) + (age < 16) - siblings / 2 + rng.logistic(size=rows)
    columns = {
        "age": age,
        "group": np.where(age < 16, "child", "adult"),
        "deck": deck,
        "deck_name": np.array(["Upper", "Middle", "Lower"])[deck - 1],
        "siblings": siblings,
        "parents": parents,
        "alone": np.where(siblings + parents == 0, "yes", "no"),
        "fare": fare,
        "tax": tax,
        "total": (fare + tax).round(2),
        "bags": np.where(rng.random(rows) < 0.3, np.nan, rng.normal(20, 4, rows).round(1)),
        "port": rng.choice(["Cork", "Brest", ""], rows),
        "booked": np.datetime64("2024-01-01") + rng.integers(300, size=rows),
        "upgraded": np.where(odds > 0, "yes", "no"),
    }
    return pd.DataFrame(columns)
