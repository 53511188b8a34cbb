"""What Prolific and our records say of each person, and the lists of payments made from that.

Whatever spends money has two steps. A proposal lists the amounts, and its `seal` must come back
with the order. The order asks Prolific again, so only what was shown and still holds is done.
"""

import re
from collections import Counter
from collections.abc import Iterator
from dataclasses import dataclass, field
from datetime import timedelta
from decimal import Decimal

from explainers.common.errors import InputError
from surveys.models import Participant, State

AWAITING = "AWAITING REVIEW"
PAID = ["APPROVED", "PARTIALLY APPROVED"]
SETTLING = timedelta(hours=1)  # Prolific carries out an order later, so it may not show before


def money(cents: int) -> str:
    return f"{Decimal(cents) / 100:.2f}"


def unsealed(seal: str) -> dict[int, int]:
    """The cents for each participant that a proposal showed."""
    pairs = re.findall(r"\b(\d{1,9}):(\d{1,9})\b", seal)
    return {int(person_id): int(cents) for person_id, cents in pairs}


@dataclass(frozen=True)
class Entry:
    prolific_id: str
    person: Participant | None  # None for a submission that has no record here, or is a second one
    status: str  # empty where no submission is known
    submission_id: str = ""

    @property
    def finished(self) -> bool:
        person = self.person
        return person is not None and State.FINISHED in (person.state, person.ended_as)


@dataclass(frozen=True)
class Ledger:
    entries: list[Entry]
    remote_id: str = ""  # empty if Prolific wasn't asked
    name: str = ""
    reward: int = 0  # in cents
    warnings: list[str] = field(default_factory=list)

    @property
    def statuses(self) -> list[tuple[str, int]]:
        return sorted(Counter(entry.status for entry in self.entries if entry.status).items())

    @property
    def undue(self) -> list[Entry]:
        """Prolific will pay these by itself, although we have no finished study for them."""
        return [entry for entry in self.entries if entry.status == AWAITING and not entry.finished]

    @property
    def stranded(self) -> list[Entry]:
        """They finished here, but Prolific has no submission of theirs to approve."""
        return [
            entry
            for entry in self.entries
            if entry.finished and entry.status not in (AWAITING, *PAID)
        ]

    def require_prolific(self) -> None:
        if not self.remote_id:
            raise InputError("This needs a token, and a study on Prolific. Create or link one.")


@dataclass(frozen=True)
class Payment:
    entry: Entry
    person: Participant
    cents: int


@dataclass(frozen=True)
class Proposal:
    payments: list[Payment]

    @property
    def total(self) -> str:
        return money(sum(payment.cents for payment in self.payments))

    @property
    def lines(self) -> list[str]:
        """In the form that Prolific's bulk bonus box takes."""
        return [f"{payment.entry.prolific_id},{money(payment.cents)}" for payment in self.payments]

    @property
    def seal(self) -> str:
        return " ".join(f"{payment.person.pk}:{payment.cents}" for payment in self.payments)

    def confirm(self, seal: str) -> None:
        if not self.payments:
            raise InputError("There is nobody to do this for.")
        if seal != self.seal:
            raise InputError("The list has changed since you saw it. Look at it again.")

    def parts(self, size: int) -> Iterator["Proposal"]:
        for start in range(0, len(self.payments), size):
            yield Proposal(self.payments[start : start + size])
