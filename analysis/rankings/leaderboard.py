"""The leaderboard of a table of judgements, without the rest of the report."""

import pandas as pd

from analysis.rankings.standings import standings_of
from analysis.stopping import CAVEATS, SIMULATED
from analysis.tables.judgement_columns import JudgementColumns
from analysis.tables.judgements import judged_in
from analysis.tables.options import Options
from analysis.tables.source import status_of
from explainers.common.errors import InputError, listing
from explainers.common.sheets import as_text


def rank(frame: pd.DataFrame, **options: object) -> pd.DataFrame:
    """A row for each system, the best first: strength, ci_low, ci_high, win_rate and more.

    `frame` has participant, item, a, b and winner, or the options name those columns. A table of
    ratings gives each system's mean. What can't be estimated is NaN, and `note` says why.
    """
    chosen = Options.given(options)
    chosen.refuse_those_for_outcomes()
    text = as_text(frame)
    columns = JudgementColumns(text, chosen)
    columns.require_some()
    criteria = judged_in(columns).criteria
    if not criteria:
        raise InputError("The table has no judgement that counts.")
    if len(criteria) > 1:
        raise InputError(
            f"The table holds {listing(each.label for each in criteria)}, which can't be pooled. "
            "Pass the rows of one, or use `analysis.analyze` for all."
        )
    status = status_of(text, columns.participant, chosen.recruiting)
    standings = standings_of(criteria[0], status.sequential)
    notes = [SIMULATED] if status.simulated else []
    if status.stopping in CAVEATS:
        notes.append(CAVEATS[status.stopping])
    return standings.systems.assign(note=" ".join(notes + standings.notes))
