"""An amount that participants are promised, written as they read it: £0.05 or 0,05 €."""

import re
from decimal import Decimal
from typing import Annotated, NamedTuple

from pydantic import AfterValidator

from surveys.fields import Line

BONUS = "bonus"  # the measure of what an answer earned
CURRENCY = re.compile(r"[A-Z]{0,2}[$£€¥₹]|[A-Z]{3}|kr\.?|zł")  # never pence or cents
WRITTEN = re.compile(r"([^\d.,-]*)(\d{1,6}(?:[.,]\d{1,2})?)([^\d.,]*)")


class Money(NamedTuple):
    before: str
    number: str
    after: str

    @classmethod
    def parse(cls, text: str) -> "Money":
        match = WRITTEN.fullmatch(text)
        if not match or not CURRENCY.fullmatch(cls(*match.groups()).currency):
            raise ValueError(
                "write an amount with its currency, such as £0.05 or 0.05 USD, and not 5p"
            )
        return cls(*match.groups())

    @property
    def amount(self) -> Decimal:
        return Decimal(self.number.replace(",", "."))

    @property
    def currency(self) -> str:
        return (self.before + self.after).strip()

    def alike(self, amount: Decimal) -> str:
        """Another amount, written in the same way."""
        number = f"{amount:.2f}".replace(".", "," if "," in self.number else ".")
        return f"{self.before}{number}{self.after}"


def payable(text: str) -> str:
    if not Money.parse(text).amount:
        raise ValueError("must be more than nothing; leave it out for no bonus")
    return text


Amount = Annotated[Line, AfterValidator(payable)]
