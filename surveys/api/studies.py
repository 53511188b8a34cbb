"""Studies: their design, their life, their participants and their results."""

from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import OpenApiParameter, extend_schema
from rest_framework.decorators import action
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from explainers.common.errors import InputError, validated
from explainers.common.yamlfile import decoded
from surveys.access import require
from surveys.api import serializers as schemas
from surveys.api.base import READING, Resource, json_result
from surveys.domain.audit import log_download
from surveys.domain.design import drafts, file_text, studies
from surveys.domain.jobs import asking, fetching, kinds
from surveys.domain.recruiting import links
from surveys.domain.results import monitor
from surveys.domain.taking import participants
from surveys.models import Participant, Role, Study
from surveys.studyfile.schema import StudyFile
from surveys.views.shared import base_url, download

PERSON = r"participants/(?P<number>[0-9]+)"
NUMBER = OpenApiParameter("number", int, "path")
CHANGE = OpenApiParameter("change", str, "path", enum=["open", "pause", "resume", "close"])
NAME = OpenApiParameter(
    "name",
    str,
    "path",
    description="Such as long.csv, wide.xlsx, stimuli.csv, report.html, groups.pdf or package.zip.",
)
IDS = OpenApiParameter("ids", bool, description="Include recruiters' ids. Owners only.")


def spec_in(given: dict[str, Any]) -> StudyFile:
    if ("spec" in given) == ("yaml" in given):
        raise InputError("Give the study file either as `spec` or as `yaml`.")
    if "spec" in given:
        return validated(StudyFile, given["spec"])
    return file_text.parse(decoded(given["yaml"].encode()))


class Studies(Resource):
    """Studies, each with its draft."""

    queryset = Study.objects.select_related("current").defer("current__spec", "current__design")
    serializer_class = schemas.StudySerializer
    lookup_field = "slug"
    lookup_value_regex = "[a-z0-9_-]+"
    rules = READING | {
        "check": Role.ANALYST,
        "design": Role.ANALYST,
        "overview": Role.ANALYST,
        "audit": Role.ANALYST,
        "participants": Role.ANALYST,
        "participant": Role.ANALYST,
        "results": Role.ANALYST,
        "download": Role.ANALYST,
        "pilot": Role.ANALYST,
        "update": Role.EDITOR,
        "destroy": Role.EDITOR,
        "status": Role.EDITOR,
        "copy": Role.EDITOR,
        "simulate": Role.EDITOR,
        "steer": Role.EDITOR,
        "test_run": Role.EDITOR,
        "invitations": Role.EDITOR,
        "exclusion": Role.EDITOR,
        "erase": Role.OWNER,
    }

    def carry_out(self, work: kinds.Action, study: Study) -> kinds.Outcome:
        return fetching.outcome(asking.start(work, study, self.who))

    @extend_schema(request=schemas.NewStudySerializer)
    def create(self, request: Request) -> Response:
        """Make a draft from a study file."""
        given = self.given(schemas.NewStudySerializer)
        return self.showing(studies.create(given["project"], spec_in(given), self.who), 201)

    @extend_schema(request=schemas.DraftSerializer)
    def update(self, request: Request, slug: str) -> Response:
        """Replace the draft. Participants get it once the study is opened again."""
        study = self.get_object()
        given = self.given(schemas.DraftSerializer)
        drafts.save_draft(study, spec_in(given), self.who, given.get("revision"))
        return self.showing(study)

    def destroy(self, request: Request, slug: str) -> Response:
        """Delete a study that no person has taken part in."""
        studies.delete(self.get_object())
        return Response(status=204)

    @extend_schema(
        operation_id="studies_status", request=schemas.RevisionSerializer, parameters=[CHANGE]
    )
    @action(["post"], detail=True, url_path="(?P<change>open|pause|resume|close)")
    def status(self, request: Request, slug: str, change: str) -> Response:
        """Open (which freezes the draft as a new version), pause, resume or close."""
        study = self.get_object()
        if change == "open":
            drafts.require_revision(study, self.given(schemas.RevisionSerializer).get("revision"))
            self.carry_out(kinds.Open(revision=study.revision), study)
        else:
            studies.move(study, change, self.who)
        return self.showing(self.get_object())

    @extend_schema(request=None, responses={201: schemas.StudySerializer})
    @action(["post"], detail=True)
    def copy(self, request: Request, slug: str) -> Response:
        """Make a new draft with the same design."""
        return self.showing(studies.copy(self.get_object(), self.who), 201)

    @extend_schema(request=schemas.SimulationSerializer, responses={201: schemas.StudySerializer})
    @action(["post"], detail=True)
    def simulate(self, request: Request, slug: str) -> Response:
        """Fill a closed copy with simulated participants."""
        study = self.get_object()
        outcome = self.carry_out(kinds.Simulate(**self.given(schemas.SimulationSerializer)), study)
        return self.showing(studies.find(outcome.made), 201)

    @extend_schema(responses=dict)
    @action(detail=True)
    def check(self, request: Request, slug: str) -> HttpResponseBase:
        """The design check of the draft, with the `revision` that was checked."""
        return json_result(kinds.Check(), self.get_object())

    @extend_schema(responses=dict)
    @action(detail=True)
    def design(self, request: Request, slug: str) -> HttpResponseBase:
        """The draft's items as shown, with the answer key."""
        return json_result(kinds.Design(), self.get_object())

    @extend_schema(request=schemas.SteeringSerializer)
    @action(["post"], detail=True)
    def steer(self, request: Request, slug: str) -> Response:
        """Pin, unpin or swap an item, or draw a block again."""
        study = self.get_object()
        given = self.given(schemas.SteeringSerializer)
        drafts.require_revision(study, given.get("revision"))
        work = kinds.Steer(
            revision=study.revision,
            block=given["block"],
            action=given["action"],
            item=given.get("item"),
        )
        self.carry_out(work, study)
        return self.showing(self.get_object())

    @extend_schema(request=schemas.TestRunSerializer, responses={201: schemas.TestRunSerializer})
    @action(["post"], detail=True, url_path="test-run")
    def test_run(self, request: Request, slug: str) -> Response:
        """A link to take the draft, with answers that never count."""
        study = self.get_object()
        outcome = self.carry_out(kinds.TrialRun(**self.given(schemas.TestRunSerializer)), study)
        return Response({"link": base_url(request) + outcome.location}, 201)

    @extend_schema(request=schemas.LinksSerializer, responses={201: schemas.LinksSerializer})
    @action(["post"], detail=True)
    def invitations(self, request: Request, slug: str) -> Response:
        """Make one-use links for a cohort. Returns all of its links."""
        study = self.get_object()
        given = self.given(schemas.LinksSerializer)
        made = links.invitation_links(base_url(request), study, given["cohort"], given["count"])
        return Response({"links": made}, 201)

    @extend_schema(responses=dict)
    @action(detail=True)
    def overview(self, request: Request, slug: str) -> Response:
        """Places filled, drop-outs, median time and failed checks."""
        return Response(monitor.overview(self.get_object()))

    @extend_schema(responses=schemas.AuditSerializer(many=True))
    @action(detail=True)
    def audit(self, request: Request, slug: str) -> Response:
        """The audit log, newest first."""
        return self.listing(self.get_object().audit.all(), schemas.AuditSerializer)

    def person(self, number: str) -> Participant:
        return get_object_or_404(self.get_object().participants.filter(test=False), pk=number)

    @extend_schema(responses=schemas.ParticipantSerializer(many=True))
    @action(detail=True)
    def participants(self, request: Request, slug: str) -> Response:
        """Everyone who consented, without recruiters' ids."""
        people = self.get_object().participants.filter(test=False)
        return self.listing(people, schemas.ParticipantSerializer)

    @extend_schema(parameters=[NUMBER], responses=schemas.PathSerializer)
    @action(detail=True, url_path=PERSON)
    def participant(self, request: Request, slug: str, number: str) -> Response:
        """One participant, with all that they entered."""
        return self.showing(self.person(number), schema=schemas.PathSerializer)

    @extend_schema(
        parameters=[NUMBER],
        request=schemas.ExclusionSerializer,
        responses=schemas.ParticipantSerializer,
    )
    @action(["post"], detail=True, url_path=f"{PERSON}/exclusion")
    def exclusion(self, request: Request, slug: str, number: str) -> Response:
        """Exclude or restore a participant, with a reason."""
        person = self.person(number)
        participants.set_exclusion(person, who=self.who, **self.given(schemas.ExclusionSerializer))
        return self.showing(person, schema=schemas.ParticipantSerializer)

    @extend_schema(parameters=[NUMBER], request=None, responses={204: None})
    @action(["post"], detail=True, url_path=f"{PERSON}/erase")
    def erase(self, request: Request, slug: str, number: str) -> Response:
        """Delete a participant's answers and ids for good."""
        participants.erase(self.person(number), self.who)
        return Response(status=204)

    @extend_schema(responses=dict)
    @action(detail=True)
    def results(self, request: Request, slug: str) -> HttpResponseBase:
        """The report, as `analyze --json` prints it."""
        return json_result(kinds.Download(name="report.json"), self.get_object())

    @extend_schema(responses=dict)
    @action(detail=True)
    def pilot(self, request: Request, slug: str) -> HttpResponseBase:
        """Assumptions estimated from this study, to send to /api/power/."""
        return json_result(kinds.Pilot(), self.get_object())

    @extend_schema(parameters=[NAME, IDS], responses={(200, "*/*"): bytes})
    @action(detail=True, url_path=r"downloads/(?P<name>[a-z]+\.[a-z]+)")
    def download(self, request: Request, slug: str, name: str) -> HttpResponseBase:
        """An export, the report, a plot or the replication package."""
        study = self.get_object()
        ids = request.query_params.get("ids", "").lower() in ("1", "true")
        require(self.user, study, Role.OWNER if ids else Role.ANALYST)
        result = fetching.result(kinds.Download(name=name, ids=ids), study)
        log_download(study, self.who, name, ids)
        return download(f"{slug}-{name}", result.file)
