import explainers
from explainers import Explanations
from tests.support import BLOCK, cli, make_study
from tests.surveys.findings import checked


def test_changes_are_counted_over_rejected_items_only(project, made_up):
    def explain(rows):
        rejected = rows["a"].rank() > 160
        changed = rows.assign(a=rows["a"].mask(rejected, -9), b=rows["b"].where(rejected, 9))
        return [Explanations("mine", "total", "change", changed)]

    made_up(explain=explain)
    found = checked(project, variants={"mine": ["mine"]}, blocks=[{"bundle": "made-up"}])
    assert found.tables["changed_features"][0]["all_items"].lower() == "a 100%"


def test_the_features_that_a_method_changes_are_shown_everywhere(project, owner, lsat):
    run = explainers.load(lsat)
    clues = run.shown("clue", "epistemic").dropna()
    share = (clues["race"] != run.items()["race"][clues.index]).mean()
    expected = f"Race {share:.0%}"
    make_study(project, opened=False, blocks=[BLOCK | {"uncertainty": "epistemic"}])
    card = f"/bundles/{project.bundles.get().pk}/"
    for address in [card, "/studies/pilot/items/", "/studies/pilot/check/"]:
        assert expected in owner.get(address).getvalue().decode(), address
    assert expected in cli("study", "check", "pilot").stdout
