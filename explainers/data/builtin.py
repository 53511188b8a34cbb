"""The datasets that can be named instead of a path."""

from dataclasses import dataclass
from pathlib import Path

from explainers.data.options import Column, DataOptions

FILES = Path(__file__).parent / "files"


@dataclass(frozen=True)
class BundledTable:
    file: str
    credit: str
    options: DataOptions


LSAT = DataOptions(
    target="ZFYA",
    about="The AI looks at a law school applicant and predicts their first-year grades.",
    noun="Person",
    columns={
        "LSAT": Column(label="Admission test score (LSAT)", unit="of 48"),
        "UGPA": Column(label="Undergraduate grade average", unit="points"),
        "race": Column(
            label="Race", levels={"Amerindian": "American Indian", "Puertorican": "Puerto Rican"}
        ),
        "sex": Column(label="Sex"),
        "ZFYA": Column(label="First-year grade average", unit="(0 is average)"),
    },
)

YES_NO = {"0": "No", "1": "Yes"}
COMPAS = DataOptions(
    target="two_year_recid",
    about="The AI looks at a person charged with a crime and predicts whether they will be "
    "arrested again within two years.",
    noun="Person",
    test_share=0.1,
    columns={
        "age_cat": Column(
            label="Age",
            levels={
                "Less than 25": "Under 25 years",
                "25 - 45": "25 to 45 years",
                "Greater than 45": "Over 45 years",
            },
        ),
        "race": Column(label="Race"),
        "sex": Column(label="Sex"),
        "c_charge_degree": Column(
            label="Charge", levels={"F": "Felony (serious)", "M": "Misdemeanor (minor)"}
        ),
        "juvenile_count": Column(label="Offences as a juvenile"),
        "priors_count": Column(label="Earlier offences"),
        "days_served": Column(label="Days spent in jail"),
        # It records a later arrest, not an earlier one, and so all but gives away the target.
        "is_recid": Column(label="Arrested again later", levels=YES_NO),
        "two_year_recid": Column(label="Arrested again within two years", levels=YES_NO),
    },
)


def compas_without(column: str) -> BundledTable:
    options = DataOptions(columns={column: Column(type="ignore")}).over(COMPAS)
    return BundledTable("compas.csv", "ProPublica (Angwin et al., 2016)", options)


TABLES = {
    "lsat": BundledTable(
        "lsat.csv", "LSAC National Longitudinal Bar Passage Study (Wightman, 1998)", LSAT
    ),
    "compas": compas_without("is_recid"),
    "compas-paper": compas_without("juvenile_count"),
}
MODIFIED_MNIST = ["mnist479", "mnist479-paper"]
NAMES = {"explain": [*TABLES, *MODIFIED_MNIST, "mnist"], "concepts": ["digit-strips"]}
