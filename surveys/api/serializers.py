"""What goes in and out of the routes for studies."""

from typing import Any

from drf_spectacular.utils import extend_schema_field
from rest_framework import serializers

from surveys.domain.design import drafts
from surveys.domain.recruiting import links
from surveys.domain.taking import participants
from surveys.domain.taking.flags import flags_of
from surveys.models import AuditEntry, Participant, Role, Study
from surveys.views.shared import base_url


def may_edit(serializer: serializers.Serializer[Any], study: Study) -> bool:
    """Analysts get neither completion codes nor the reasons for exclusions."""
    return study.project_id in serializer.context["editable"]


class StudySerializer(serializers.ModelSerializer[Study]):
    spec = serializers.SerializerMethodField(help_text="The draft, as in /api/study-file.json.")
    links = serializers.SerializerMethodField(help_text="Each cohort's link.")
    version = serializers.IntegerField(source="current.number", allow_null=True)
    digest = serializers.CharField(source="current.digest", allow_null=True)

    class Meta:
        model = Study
        fields = [
            "slug",
            "project",
            "title",
            "status",
            "simulated",
            "version",
            "digest",
            "links",
            "spec",
            "revision",
            "created_at",
        ]

    def get_spec(self, study: Study) -> dict[str, Any]:
        role = Role.EDITOR if may_edit(self, study) else Role.ANALYST
        return drafts.draft_for(study, role).model_dump(mode="json", exclude_unset=True)

    def get_links(self, study: Study) -> dict[str, str]:
        return links.entry_links(base_url(self.context["request"]), study)


class StudyFileSerializer(serializers.Serializer[Any]):
    spec = serializers.DictField(required=False, help_text="The study file as JSON.")
    yaml = serializers.CharField(
        required=False, trim_whitespace=False, help_text="Or as YAML text."
    )


class RevisionSerializer(serializers.Serializer[Any]):
    revision = serializers.IntegerField(
        required=False,
        help_text="The draft's, as you last read it. If it has another, that is a 409.",
    )


class DraftSerializer(StudyFileSerializer, RevisionSerializer):
    pass


class NewStudySerializer(StudyFileSerializer):
    project = serializers.IntegerField()


class SimulationSerializer(serializers.Serializer[Any]):
    participants = serializers.IntegerField(default=40, min_value=1, max_value=2000)


class SteeringSerializer(RevisionSerializer):
    block = serializers.IntegerField(min_value=1, help_text="Its position, from 1.")
    action = serializers.ChoiceField(["pin_context", "pin_questions", "unpin", "swap", "redraw"])
    item = serializers.IntegerField(required=False)


class TestRunSerializer(serializers.Serializer[Any]):
    variant = serializers.CharField(write_only=True, help_text="Or the name of an arm.")
    link = serializers.CharField(read_only=True)


class LinksSerializer(serializers.Serializer[Any]):
    cohort = serializers.CharField(write_only=True)
    count = serializers.IntegerField(min_value=0, max_value=10_000, write_only=True)
    links = serializers.ListField(child=serializers.CharField(), read_only=True)


class ExclusionSerializer(serializers.Serializer[Any]):
    excluded = serializers.BooleanField()
    reason = serializers.CharField(max_length=2000)


class AuditSerializer(serializers.ModelSerializer[AuditEntry]):
    what = serializers.SerializerMethodField()

    class Meta:
        model = AuditEntry
        fields = ["at", "who", "what"]

    def get_what(self, entry: AuditEntry) -> str:
        with_reason = entry.reason and may_edit(self, entry.study)
        return f"{entry.what}: {entry.reason}" if with_reason else entry.what


class AnswerSerializer(serializers.Serializer[Any]):
    role = serializers.CharField(source="answer.role")
    block = serializers.CharField(source="answer.block")
    item = serializers.CharField(source="answer.item")
    variant = serializers.CharField(source="answer.variant")
    answer = serializers.CharField(source="answer.value", allow_blank=True)
    truth = serializers.CharField(source="answer.truth", allow_blank=True)
    correct = serializers.BooleanField(source="answer.correct", allow_null=True)
    error = serializers.FloatField(source="answer.error", allow_null=True)
    confidence = serializers.IntegerField(source="others.confidence", allow_null=True)
    measures = serializers.DictField(
        source="others",
        child=serializers.CharField(allow_blank=True),
        help_text="All else that was asked with it or after it, by name.",
    )
    seconds = serializers.FloatField(source="answer.seconds")
    answered_at = serializers.DateTimeField(source="answer.answered_at")


class ParticipantSerializer(serializers.ModelSerializer[Participant]):
    simulated = serializers.BooleanField(source="study.simulated")
    excluded = serializers.SerializerMethodField(help_text="Why. Only editors read a typed reason.")
    code = serializers.SerializerMethodField(help_text="Empty for analysts.")

    class Meta:
        model = Participant
        fields = [
            "id",
            "simulated",
            "cohort",
            "variant",
            "state",
            "position",
            "excluded",
            "code",
            "consented_at",
            "seen_at",
        ]

    def get_excluded(self, person: Participant) -> str:
        typed = person.excluded if may_edit(self, person.study) else ""
        return typed or person.exclusion

    def get_code(self, person: Participant) -> str:
        return person.code if may_edit(self, person.study) else ""


class PathSerializer(ParticipantSerializer):
    answers = serializers.SerializerMethodField()
    flags = serializers.SerializerMethodField(help_text="Each has its `name` and its `evidence`.")

    class Meta(ParticipantSerializer.Meta):
        fields = [*ParticipantSerializer.Meta.fields, "answers", "flags"]

    def get_flags(self, person: Participant) -> list[dict[str, str]]:
        return [flag._asdict() for flag in flags_of(person.study, [person.pk])[person.pk]]

    @extend_schema_field(AnswerSerializer(many=True))
    def get_answers(self, person: Participant) -> Any:
        return AnswerSerializer(participants.entries(person), many=True).data
