import pytest

from explainers import InputError
from explainers.concepts import sources
from explainers.concepts.recipe import ConceptRecipe
from tests.support import reference


def test_cub_has_the_attributes_that_its_species_usually_have(cub):
    attributes = sources.read(cub, ConceptRecipe()).attributes
    assert {attribute.label: attribute.levels for attribute in attributes} == {
        "Bill shape": ["cone", "hooked"],
        "Wing color: red": ["0", "1"],
        "Wing color: blue": ["0", "1"],
    }


def test_labels_that_name_a_file_outside_the_folder_are_refused(tmp_path):
    rows = "".join(f"../{row}.jpg,{'ab'[row % 2]},{row % 2}\n" for row in range(60))
    (tmp_path / "labels.csv").write_text("image,kind,has::spots\n" + rows)
    with pytest.raises(InputError, match="Line 2 names '../0.jpg'"):
        sources.read(tmp_path, ConceptRecipe())


@pytest.fixture(scope="module")
def birds():
    return sources.read(reference("reference/birds"), ConceptRecipe())


def test_the_only_column_that_is_no_attribute_is_the_target(birds):
    assert birds.target.name == "species"


def test_the_birds_bill_shapes_are_one_attribute(birds):
    assert birds.attributes[0].label == "Bill shape"
    assert len(birds.attributes[0].levels) == 5
