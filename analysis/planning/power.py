"""All that a page needs to plan a study's size.

`from_pilot` loads GPBoost, which is slow to import. Where there is no pilot, use `curves` or
`simulated_power` directly.
"""

from analysis.planning.curves import WANTED, Curves, power_curves
from analysis.planning.pilot import from_pilot
from analysis.planning.simulated_power import power

__all__ = ["WANTED", "Curves", "from_pilot", "power", "power_curves"]
