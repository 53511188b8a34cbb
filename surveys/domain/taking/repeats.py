"""Notes longer free texts by their digest, so that a copy is found without reading them all."""

from hashlib import sha256

from django.db.models import QuerySet

from surveys.models import Said

LONG_TEXT = 40  # characters; shorter ones recur by chance, and are typed in a burst


def normalised(text: str) -> str:
    return " ".join(text.casefold().split())


def digest_of(text: str) -> str:
    return sha256(normalised(text).encode()).hexdigest()[:32]


def by_others(study_id: int, participant_id: int, digest: str) -> QuerySet[Said]:
    same = Said.objects.filter(digest=digest, participant__study=study_id, participant__test=False)
    return same.exclude(participant=participant_id).order_by("pk")


def note(study_id: int, participant_id: int, text: str) -> None:
    """Whether it is a copy is settled now, so nothing that others do later changes that."""
    digest = digest_of(text)
    is_copy = by_others(study_id, participant_id, digest).exists()
    Said.objects.get_or_create(
        participant_id=participant_id, digest=digest, defaults={"is_copy": is_copy}
    )
