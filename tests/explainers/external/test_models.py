"""Models without an uncertainty, and items in any form."""

import numpy as np
import pandas as pd
import pytest
from PIL import Image
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from explainers import Explanations, InputError
from surveys.domain.library import bundles


def test_a_classifier_gives_the_prediction_and_its_confidence(write, rows, granted):
    model = LogisticRegression().fit(rows, granted)
    items = write(rows[["debt", "age", "income"]], granted, model=model).items
    assert items.index.tolist() == rows.index.tolist()
    assert items["prediction"].tolist() == model.predict(rows).tolist()
    assert np.allclose(items["confidence"], model.predict_proba(rows).max(axis=1))


def test_a_regressor_gives_numbers_even_for_a_target_of_few_values(write, rows):
    stars = rows["income"].round().astype(int)
    model = LinearRegression().fit(rows, stars)
    items = write(rows, stars, model=model).items
    assert np.allclose(items["prediction"].astype(float), model.predict(rows), atol=0.005)
    assert "confidence" not in items


def test_probabilities_are_matched_by_their_index(write, rows, granted):
    chances = pd.get_dummies(granted, dtype=float)[::-1]
    items = write(rows, granted, predictions=chances).items
    assert items["prediction"].tolist() == granted.tolist()


def test_a_text_pipeline_gets_its_texts(write):
    reviews = pd.DataFrame({"review": ["It is a good one", "It is a bad one"] * 3})
    model = make_pipeline(CountVectorizer(), LogisticRegression()).fit(
        reviews["review"], [1, 0] * 3
    )
    assert write(reviews, [1, 0] * 3, model=model).items["prediction"].tolist() == ["1", "0"] * 3


def test_gaps_texts_and_photos_go_into_a_project(write, project, tmp_path):
    Image.new("RGB", (30, 20), "red").save(tmp_path / "red.jpg")
    features = pd.DataFrame(
        {
            "rooms": [3, None],
            "note": ["It has a view of the sea", None],
            "photo": ["red.jpg", Image.new("L", (9, 9))],
        }
    )
    bundle = write(features, ["sold", "kept"], images=tmp_path)
    assert [column.form for column in bundle.manifest.columns] == ["number", "text", "image"]
    first, second = bundle.items["content"]
    assert first.tolist() == ["3", "It has a view of the sea", (tmp_path / "red.jpg").read_bytes()]
    assert second[:2].tolist() == [None, None]
    assert bundles.add(project, tmp_path / "bundle").digest == bundle.id


@pytest.mark.parametrize("uncertainty", [None, lambda rows: {"total": rows["age"]}])
def test_a_changed_row_gets_the_prediction_for_it_as_shown(write, rows, granted, uncertainty):
    model = DecisionTreeClassifier().fit(
        rows.head(2).assign(age=0, debt=0, income=[0, 0.004]), ["no", "yes"]
    )
    changed = rows.head(2).assign(income=[0.004, 0.006])
    given = [Explanations("nudge", form="change", frame=changed)]
    found = write(rows, granted, model=model, uncertainty=uncertainty, explanations=given).aid(
        "nudge"
    )
    assert [content[1] for content in found["content"]] == ["0.00", "0.01"]
    assert found["prediction"].tolist() == ["no", "yes"]


def test_xgboost_reads_a_changed_category_by_its_own_codes(write):
    towns = pd.DataFrame({"town": pd.Categorical(["Ayr", "Bath", "Cork"] * 20)})
    in_cork = (towns["town"] == "Cork").astype(int)
    model = XGBClassifier(n_estimators=3, enable_categorical=True).fit(towns, in_cork)
    given = [Explanations("move", form="change", frame=pd.DataFrame({"town": ["Cork"] * 3}))]
    found = write(towns, in_cork, model=model, explanations=given).aid("move")
    assert found["item"].tolist() == [0, 1]
    assert found["prediction"].tolist() == ["1", "1"]


def test_an_example_may_have_a_new_level_and_its_own_truth(write):
    example = pd.DataFrame({"town": ["Cork"], "outcome": ["no"]})
    given = [Explanations("similar", form="example", frame=example)]
    bundle = write(pd.DataFrame({"town": ["Ayr", "Bath"]}), ["yes", "no"], explanations=given)
    assert bundle.manifest.columns[0].levels == ["Ayr", "Bath", "Cork"]
    assert bundle.aid("similar")["target"].tolist() == ["no"]


def test_classes_that_are_coded_otherwise_than_the_models_are_refused(write, rows, grades):
    codes = grades.map({"low": 0, "mid": 1, "high": 2})
    model = XGBClassifier(n_estimators=2).fit(rows, codes)
    with pytest.raises(InputError, match="has the class '3', but the model's are '0', '1', '2'"):
        write(rows, codes + 1, model=model)


def test_a_raw_booster_is_refused(write, rows, granted):
    model = XGBClassifier(n_estimators=2).fit(rows, granted == "yes")
    with pytest.raises(InputError, match="raw Booster"):
        write(rows, granted, model=model.get_booster())
