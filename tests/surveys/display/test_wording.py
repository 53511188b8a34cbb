import re

from surveys.display.wording import Wording
from surveys.domain.library import bundles
from tests.support import BLOCK, Visitor, make_study


def terms_of(manifest):
    """All of a bundle's own words that participants read."""
    terms = [manifest.about, manifest.noun]
    for feature in manifest.space.features:
        terms.append(feature.label)
        if feature.type == "number":
            terms.append(feature.unit)
        else:
            terms += [feature.readable(level) for level in feature.levels]
    return [term for term in terms if term]


def test_all_wording_can_be_replaced(project):
    terms = terms_of(bundles.opened(project.bundles.get()).manifest)
    wording = {name: "ж" for name, value in Wording() if isinstance(value, str)}
    wording["language"] = "uk"
    wording["confidence_levels"] = ["ж", "ж"]
    wording["terms"] = {term: f"ж{number}" for number, term in enumerate(terms)}
    make_study(
        project,
        variants={"a": ["clue", "nearest"]},
        blocks=[BLOCK | {"practice": 1, "attention": 1, "confidence": True}],
        wording=wording,
        title="ж",
        consent="ж",
        instructions="ж",
        debrief="ж",
    )
    visitor = Visitor()
    pages = [visitor.html, visitor.agree().html]
    while visitor.is_answering:
        pages.append(visitor.advance(right=False).html)
    text = re.sub("<[^>]*>", " ", " ".join(pages)).replace(visitor.record.code, "")
    assert not re.findall("[A-Za-z]+", text)
    assert '<html lang="uk">' in pages[-1]
