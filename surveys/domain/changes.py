"""Which features each method changes: a CLUE that changes race says something about the model."""

from dataclasses import dataclass

from explainers.bundle.quality import changed_features
from explainers.bundle.reader import Bundle
from explainers.vocabulary import Kind


@dataclass(frozen=True)
class FeatureChanges:
    """How often one method changes each feature. Those that it never changes are left out."""

    method: str
    items: int  # that it has a change for
    counts: dict[str, int]  # by the feature's label, the commonest first

    @classmethod
    def of(
        cls, bundle: Bundle, method: str, kind: Kind, items: list[int] | None = None
    ) -> "FeatureChanges":
        changed = changed_features(bundle, method, kind, items)
        counts = changed.sum().sort_values(ascending=False, kind="stable")
        return cls(method, len(changed), counts[counts > 0].to_dict())

    @property
    def shares(self) -> str:
        return ", ".join(f"{name} {percent(n / self.items)}" for name, n in self.counts.items())

    @property
    def tallies(self) -> str:
        return ", ".join(f"{name} {n} of {self.items}" for name, n in self.counts.items())


def percent(share: float) -> str:
    return "under 1%" if share < 0.005 else f"{share:.0%}"


def feature_changes(
    bundle: Bundle, kind: Kind, methods: list[str], items: list[int] | None = None
) -> list[FeatureChanges]:
    """For each of the methods that changes rows of a table: over all items, or over these."""
    changing = [method for method in methods if method in bundle.manifest.changing_methods]
    if bundle.manifest.space.type != "table":
        return []
    return [FeatureChanges.of(bundle, method, kind, items) for method in changing]
