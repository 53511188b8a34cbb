"""What a study may record of how its pages are used."""

from typing import Literal

from analysis.plan import FlagName

Recorded = Literal["time", "tab", "paste", "screen"]
RECORDED: dict[Recorded, dict[str, str]] = {  # each one's columns, with their meanings
    "time": {"page_seconds": "From the page's arrival until its form was sent, by the browser."},
    "tab": {
        "times_left": "How often the page lost the focus to another tab or window.",
        "seconds_away": "For how long in all.",
    },
    "paste": {
        "pastes": "How often text was pasted or dropped into the page.",
        "pasted_characters": "How much in all. The text itself isn't recorded.",
    },
    "screen": {
        "screen_width": "Of the browser's window, in CSS pixels.",
        "screen_height": "Likewise.",
    },
}
NEEDED_BY: dict[FlagName, list[Recorded]] = {  # any one of them
    "pasted": ["paste"],
    "left_tab": ["tab"],
    "no_script": list(RECORDED),
}
