"""What SHAP, LIME and Captum return, passed as it is."""

import numpy as np
import pandas as pd
import pytest
import shap
import torch
from captum.attr import IntegratedGradients
from lime.lime_image import LimeImageExplainer
from lime.lime_tabular import LimeTabularExplainer
from lime.lime_text import LimeTextExplainer
from PIL import Image
from sklearn.compose import make_column_transformer
from sklearn.ensemble import GradientBoostingClassifier, RandomForestClassifier
from sklearn.feature_extraction.text import CountVectorizer
from sklearn.linear_model import LinearRegression, LogisticRegression
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from xgboost import XGBClassifier

from explainers import Explanations, InputError

REVIEWS = pd.DataFrame({"review": ["Good, so good", "Not so bad", "Bad", "Good"]})
MOODS = ["glad", "sad", "sad", "glad"]


def scores(bundle, name="it"):
    found = bundle.aid(name)
    names = [column.name for column in bundle.manifest.columns]
    return pd.DataFrame(list(found["scores"]), found["item"].astype(int), names)


def towards(bundle):
    return bundle.manifest.aids["it"].towards


def forest(rows, truths):
    return RandomForestClassifier(5, random_state=0).fit(rows, truths)


def lime_of(predict, rows, mode="classification", ranges=True, **options):
    explainer = LimeTabularExplainer(
        rows.to_numpy(),
        mode,
        feature_names=list(rows),
        discretize_continuous=ranges,
        random_state=0,
    )
    return [
        explainer.explain_instance(row, predict, num_samples=60, **options)
        for row in rows.to_numpy()
    ]


@pytest.mark.parametrize("as_array", [False, True])
@pytest.mark.parametrize(
    "model",
    [
        GradientBoostingClassifier(n_estimators=5),
        RandomForestClassifier(5, max_features=None),
        XGBClassifier(n_estimators=5),
    ],
    ids=["one output", "two outputs", "xgboost"],
)
def test_shap_of_two_classes_speaks_for_the_second(write, rows, model, as_array):
    truths = (rows["income"] + rows["age"] / 2 > 0).astype(int)
    explainer = shap.TreeExplainer(model.fit(rows, truths))
    values = explainer.shap_values(rows) if as_array else explainer(rows)
    bundle = write(
        rows[["income", "debt", "age"]], truths, model=model, explanations={"it": values}
    )
    assert towards(bundle) == "1"
    assert scores(bundle)["income"].corr(rows["income"]) > 0.7


def test_shap_of_three_classes_speaks_for_each_items_prediction(write, rows, grades):
    model = forest(rows, grades)
    values = shap.TreeExplainer(model)(rows)
    bundle = write(rows, grades, model=model, explanations={"it": values})
    assert towards(bundle) == "prediction"
    bases = values.base_values[0, np.searchsorted(model.classes_, model.predict(rows))]
    assert np.allclose(scores(bundle).sum(axis=1) + bases, bundle.items["confidence"])


def test_towards_chooses_among_the_classes(write, rows, grades):
    model = forest(rows, grades)
    given = [Explanations("it", frame=shap.TreeExplainer(model)(rows), towards="low")]
    assert (
        scores(write(rows, grades, model=model, explanations=given))["income"].corr(rows["income"])
        < -0.5
    )


def test_a_slice_is_known_by_its_sums(write, rows, granted):
    model = forest(rows, granted)
    values = shap.TreeExplainer(model)(rows)[:, :, 0]
    assert towards(write(rows, granted, model=model, explanations={"it": values})) == "no"
    with pytest.raises(InputError, match="add up to the model's output for 'no'"):
        write(
            rows,
            granted,
            model=model,
            explanations=[Explanations("it", frame=values, towards="yes")],
        )


@pytest.mark.parametrize("as_array", [False, True])
def test_shap_of_rows_in_another_order_is_refused(write, rows, granted, as_array):
    model = forest(rows, granted)
    values = shap.TreeExplainer(model)(rows.sort_index())
    with pytest.raises(InputError, match="'it': .* in their order"):
        write(
            rows, granted, model=model, explanations={"it": values.values if as_array else values}
        )


def test_a_bare_array_in_another_order_is_known_by_its_sums(write, rows):
    model = LinearRegression().fit(rows, rows["income"])
    values = shap.LinearExplainer(model, rows).shap_values(rows.sort_index())
    with pytest.raises(InputError, match="add up to the outputs of other rows"):
        write(rows, rows["income"], model=model, explanations={"it": values})


def test_shap_of_several_classes_needs_their_order(write, rows, granted):
    values = shap.TreeExplainer(forest(rows, granted))(rows)
    with pytest.raises(InputError, match="nothing says which is which"):
        write(rows, granted, explanations={"it": values})


def test_a_pipelines_codes_are_added_up_by_column(write, rows, granted):
    rows = rows.assign(age_band=np.where(rows["age"] > 0, "old", "young"))
    coding = make_column_transformer((OneHotEncoder(), ["age_band"]), remainder=StandardScaler())
    model = make_pipeline(coding, GradientBoostingClassifier(n_estimators=5)).fit(rows, granted)
    values = shap.TreeExplainer(model[-1])(model[:-1].transform(rows))
    bundle = write(rows, granted, model=model, explanations={"it": values})
    assert towards(bundle) == "yes"
    assert np.allclose(scores(bundle)["income"], values.values[:, 3])


def test_an_explanation_of_uncertainty_gets_its_meaning_as_a_caption(write, rows, granted):
    model = forest(rows, granted)
    given = [Explanations("it", "total", "attribution", shap.TreeExplainer(model)(rows))]
    bundle = write(
        rows,
        granted,
        model=model,
        explanations=given,
        uncertainty=lambda rows: {"total": rows["age"]},
    )
    assert "speaks for “outcome: yes”" in bundle.manifest.aids["it"].caption


@pytest.mark.parametrize("ranges", [True, False])
def test_lime_of_a_regression_gives_each_features_share(write, rows, ranges):
    rows = rows.head(12)
    model = LinearRegression().fit(rows.to_numpy(), rows["income"])
    given = {"it": lime_of(model.predict, rows, "regression", ranges)}
    bundle = write(rows, rows["income"], model=model, explanations=given)
    assert towards(bundle) == "prediction"
    assert scores(bundle)["income"].corr(rows["income"]) > 0.8


@pytest.mark.parametrize(("options", "expected"), [({}, "low"), ({"top_labels": 1}, "prediction")])
def test_lime_speaks_for_the_label_that_it_was_asked_about(write, rows, grades, options, expected):
    model = forest(rows.to_numpy(), grades)
    some = pd.Series(lime_of(model.predict_proba, rows.head(8), **options), rows.index[:8])
    bundle = write(rows, grades, model=model, explanations={"it": some})
    assert towards(bundle) == expected
    assert scores(bundle).index.tolist() == rows.index[:8].tolist()


def test_lime_of_other_rows_is_refused(write, rows, granted):
    model = forest(rows.to_numpy(), granted)
    others = pd.Series(lime_of(model.predict_proba, rows.head(4)), rows.index[4:8])
    with pytest.raises(InputError, match="in their order"):
        write(rows, granted, model=model, explanations={"it": others})


def marked(bundle, item):
    text = REVIEWS["review"][item]
    spans = bundle.aid("it").set_index("item")["spans"][item]
    return [(text[span["start"] : span["end"]], span["weight"]) for span in spans]


def test_lime_of_texts_marks_each_occurrence(write):
    model = make_pipeline(CountVectorizer(), LogisticRegression()).fit(REVIEWS["review"], MOODS)
    explainer = LimeTextExplainer(random_state=0)
    found = [
        explainer.explain_instance(text, model.predict_proba, num_samples=30)
        for text in REVIEWS["review"]
    ]
    bundle = write(REVIEWS, MOODS, model=model, explanations={"it": found})
    assert towards(bundle) == "sad"
    assert dict(marked(bundle, 1)) == dict(found[1].as_list())
    with pytest.raises(InputError, match="its text for item 0 isn't that item's"):
        write(REVIEWS, MOODS, model=model, explanations={"it": found[::-1]})


def test_shap_of_texts_marks_its_tokens_in_turn(write):
    tokens = (["good, ", "so ", "good"], ["not ", "so ", "bad"], ["bad"], ["good"])
    values = [np.outer(np.arange(len(row)) + 1, [-1, 1]) for row in tokens]
    found = shap.Explanation(np.array(values, object), data=tokens, output_names=["sad", "glad"])
    bundle = write(REVIEWS, MOODS, explanations={"it": found})
    assert towards(bundle) == "glad"
    assert marked(bundle, 0) == [("Good,", 1), ("so", 2), ("good", 3)]


@pytest.fixture
def pixels():
    """(photos, height, width, channels)"""
    return np.random.default_rng(0).integers(0, 256, (6, 16, 24, 3), np.uint8)


def photos(pixels):
    return pd.DataFrame({"photo": list(map(Image.fromarray, pixels))})


def test_lime_of_images_colours_its_segments(write, pixels):
    def chances(images):
        left = images[:, :, :12].mean(axis=(1, 2, 3)) / 255
        return np.column_stack([1 - left, left])

    halves = np.tile(np.arange(24) // 12, (16, 1))
    explainer = LimeImageExplainer(random_state=0)
    found = [
        explainer.explain_instance(
            image, chances, hide_color=0, num_samples=20, segmentation_fn=lambda _: halves
        )
        for image in pixels
    ]
    options = {"predictions": pd.DataFrame(chances(pixels), columns=["dark", "light"])}
    bundle = write(photos(pixels), ["dark", "light"] * 3, explanations={"it": found}, **options)
    heatmap = bundle.aid_for("it", [0])["heatmap"].iloc[0]
    assert towards(bundle) == "light"
    assert heatmap[0, 0] > 5 * abs(heatmap[0, -1])
    with pytest.raises(InputError, match="its image for item 0 isn't that item's"):
        write(photos(pixels[::-1]), ["dark", "light"] * 3, explanations={"it": found}, **options)


def test_captum_of_a_table_is_known_by_its_sums(write, rows, granted):
    def chances(inputs):
        return torch.stack([-inputs[:, 1], inputs[:, 1]], dim=1).softmax(dim=1)

    inputs = torch.tensor(rows.to_numpy(), requires_grad=True)
    values = IntegratedGradients(chances).attribute(inputs, target=0)
    predictions = pd.DataFrame(chances(inputs).detach(), rows.index, ["no", "yes"])
    bundle = write(rows, granted, predictions=predictions, explanations={"it": values})
    assert towards(bundle) == "no"


def test_a_tensor_of_images_is_a_heatmap_whose_meaning_is_asked_for(write, pixels):
    values = torch.tensor(pixels).permute(0, 3, 1, 2).float()
    with pytest.warns(UserWarning, match="Nothing shows what the scores of 'it' speak for"):
        bundle = write(photos(pixels), [0, 1] * 3, explanations={"it": values})
    assert towards(bundle) == ""
    assert (bundle.aid_for("it", [2])["heatmap"].iloc[0] == pixels[2].sum(axis=2)).all()


def test_a_heatmap_on_its_side_is_refused(write, pixels):
    given = [Explanations("it", frame=torch.ones(6, 3, 24, 16), towards=1)]
    with pytest.raises(InputError, match="for item 0, a heatmap of 16 x 24 cells"):
        write(photos(pixels), [0, 1] * 3, explanations=given)


def test_a_tensor_of_a_models_pictures_has_a_score_for_each_pixel(write, pixels):
    planes = pixels.transpose(0, 3, 1, 2)
    features = pd.DataFrame(planes.reshape(6, -1)).add_prefix("pixel")
    given = [Explanations("it", frame=torch.tensor(planes), towards=1)]
    bundle = write(features, [0, 1] * 3, explanations=given, picture=(3, 16, 24))
    stored = bundle.aid("it")["scores"].iloc[0].reshape(3, 16, 24)
    assert np.allclose(stored.sum(axis=0), planes[0].sum(axis=0))


@pytest.mark.parametrize(
    ("values", "message"),
    [
        (np.ones((59, 3)), "explains 59 rows, but there are 60 items"),
        (np.ones((60, 4)), "4 scores a row, but there are 3 features"),
        (np.ones(60), "needs a row for each item"),
        (np.full((60, 3), np.nan), "without a score for each"),
        ((np.ones((60, 3)), np.ones(60)), "it is a tuple"),
        ("shap", "it is no DataFrame"),
        (pd.DataFrame({"wage": [1]}, [100]), "it scores 'wage'"),
    ],
)
def test_values_that_do_not_fit_are_refused(write, rows, granted, values, message):
    with pytest.raises(InputError, match=message):
        write(rows, granted, explanations=[Explanations("it", frame=values, towards="yes")])
