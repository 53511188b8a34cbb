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
from surveys import domain
from surveys.access import require
from surveys.api import serializers as schemas
from surveys.api.base import Resource
from surveys.api.models import READING
from surveys.models import Participant, Role, Study
from surveys.studyfile.schema import StudyFile
from surveys.studyfile.text import parse
from surveys.views.shared import base_url, download

PERSON = r"participants/(?P<number>[0-9]+)"
NUMBER = OpenApiParameter("number", int, "path")


def spec_in(given: dict[str, Any]) -> StudyFile:
    if ("spec" in given) == ("yaml" in given):
        raise InputError("Give the study file either as `spec` or as `yaml`.")
    return (
        validated(StudyFile, given["spec"])
        if "spec" in given
        else parse(decoded(given["yaml"].encode()))
    )


class Studies(Resource):
    """Studies, each with its draft."""

    queryset, serializer_class = (
        Study.objects.select_related("current").defer("current__spec", "current__design"),
        schemas.StudySerializer,
    )
    lookup_field, lookup_value_regex = "slug", "[a-z0-9_-]+"
    rules = (
        READING
        | dict.fromkeys(
            [
                "check",
                "design",
                "overview",
                "audit",
                "participants",
                "participant",
                "results",
                "download",
                "pilot",
            ],
            Role.ANALYST,
        )
        | dict.fromkeys(
            [
                "update",
                "destroy",
                "status",
                "copy",
                "simulate",
                "steer",
                "test_run",
                "invitations",
                "exclusion",
            ],
            Role.EDITOR,
        )
        | {"erase": Role.OWNER}
    )

    @extend_schema(request=schemas.NewStudySerializer)
    def create(self, request: Request) -> Response:
        """Make a draft from a study file."""
        given = self.given(schemas.NewStudySerializer)
        return self.showing(domain.studies.create(given["project"], spec_in(given), self.who), 201)

    @extend_schema(request=schemas.StudyFileSerializer)
    def update(self, request: Request, slug: str) -> Response:
        """Replace the draft. Participants get it once the study is opened again."""
        domain.studies.save_draft(
            study := self.get_object(), spec_in(self.given(schemas.StudyFileSerializer)), self.who
        )
        return self.showing(study)

    def destroy(self, request: Request, slug: str) -> Response:
        """Delete a study that no person has taken part in."""
        domain.studies.delete(self.get_object())
        return Response(status=204)

    @extend_schema(
        operation_id="studies_status",
        request=None,
        parameters=[
            OpenApiParameter("change", str, "path", enum=["open", "pause", "resume", "close"])
        ],
    )
    @action(["post"], detail=True, url_path="(?P<change>open|pause|resume|close)")
    def status(self, request: Request, slug: str, change: str) -> Response:
        """Open (which freezes the draft as a new version), pause, resume or close."""
        study = self.get_object()
        if change == "open":
            domain.studies.open_study(study, self.who)
        else:
            domain.studies.move(study, change, self.who)
        return self.showing(study)

    @extend_schema(request=None, responses={201: schemas.StudySerializer})
    @action(["post"], detail=True)
    def copy(self, request: Request, slug: str) -> Response:
        """Make a new draft with the same design."""
        return self.showing(domain.studies.copy(self.get_object(), self.who), 201)

    @extend_schema(request=schemas.SimulationSerializer, responses={201: schemas.StudySerializer})
    @action(["post"], detail=True)
    def simulate(self, request: Request, slug: str) -> Response:
        """Fill a closed copy with simulated participants."""
        study = self.get_object()
        return self.showing(
            domain.simulation.simulate(
                study, self.given(schemas.SimulationSerializer)["participants"], self.who
            ),
            201,
        )

    @extend_schema(responses=dict)
    @action(detail=True)
    def check(self, request: Request, slug: str) -> Response:
        """The design check of the draft."""
        study = self.get_object()
        return Response(domain.check.check(study.project, domain.studies.draft_of(study)).to_dict())

    @extend_schema(responses=dict)
    @action(detail=True)
    def design(self, request: Request, slug: str) -> Response:
        """The draft's items as shown, with the answer key."""
        study = self.get_object()
        return Response(
            {"blocks": domain.design.draw(study.project, domain.studies.draft_of(study))}
        )

    @extend_schema(request=schemas.SteeringSerializer)
    @action(["post"], detail=True)
    def steer(self, request: Request, slug: str) -> Response:
        """Pin, unpin or swap an item, or draw a block again."""
        study, given = self.get_object(), self.given(schemas.SteeringSerializer)
        domain.editing.steer(
            study, given["block"] - 1, given["action"], given.get("item"), self.who
        )
        return self.showing(study)

    @extend_schema(request=schemas.TestRunSerializer, responses={201: schemas.TestRunSerializer})
    @action(["post"], detail=True, url_path="test-run")
    def test_run(self, request: Request, slug: str) -> Response:
        """A link to take the draft, with answers that never count."""
        person = domain.studies.start_test_run(
            self.get_object(), self.given(schemas.TestRunSerializer)["variant"]
        )
        return Response({"link": base_url(request) + person.get_absolute_url()}, 201)

    @extend_schema(request=schemas.LinksSerializer, responses={201: schemas.LinksSerializer})
    @action(["post"], detail=True)
    def invitations(self, request: Request, slug: str) -> Response:
        """Make one-use links for a cohort. Returns all of its links."""
        study, given = self.get_object(), self.given(schemas.LinksSerializer)
        return Response(
            {
                "links": domain.arrivals.invitation_links(
                    base_url(request), study, given["cohort"], given["count"]
                )
            },
            201,
        )

    @extend_schema(responses=dict)
    @action(detail=True)
    def overview(self, request: Request, slug: str) -> Response:
        """Places filled, drop-outs, median time and failed checks."""
        return Response(domain.monitor.overview(self.get_object()))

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
        return self.listing(
            self.get_object().participants.filter(test=False), schemas.ParticipantSerializer
        )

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
        domain.participants.set_exclusion(
            person, who=self.who, **self.given(schemas.ExclusionSerializer)
        )
        return self.showing(person, schema=schemas.ParticipantSerializer)

    @extend_schema(parameters=[NUMBER], request=None, responses={204: None})
    @action(["post"], detail=True, url_path=f"{PERSON}/erase")
    def erase(self, request: Request, slug: str, number: str) -> Response:
        """Delete a participant's answers and ids for good."""
        domain.participants.erase(self.person(number), self.who)
        return Response(status=204)

    @extend_schema(responses=dict)
    @action(detail=True)
    def results(self, request: Request, slug: str) -> Response:
        """The report, as `analyze --json` prints it."""
        return Response(domain.results.report(self.get_object()).to_dict())

    @extend_schema(responses=dict)
    @action(detail=True)
    def pilot(self, request: Request, slug: str) -> Response:
        """Assumptions estimated from this study, to send to /api/power/."""
        return Response(domain.planning.from_pilot(self.get_object()).model_dump())

    @extend_schema(
        parameters=[
            OpenApiParameter(
                "name",
                str,
                "path",
                description="Such as long.csv, wide.xlsx, stimuli.csv, report.html, groups.pdf or "
                "package.zip.",
            ),
            OpenApiParameter("ids", bool, description="Include recruiters' ids. Owners only."),
        ],
        responses={(200, "*/*"): bytes},
    )
    @action(detail=True, url_path=r"downloads/(?P<name>[a-z]+\.[a-z]+)")
    def download(self, request: Request, slug: str, name: str) -> HttpResponseBase:
        """An export, the report, a plot or the replication package."""
        study, ids = self.get_object(), request.query_params.get("ids", "").lower() in ("1", "true")
        require(self.user, study, Role.OWNER if ids else Role.ANALYST)
        return download(
            f"{slug}-{name}", lambda file: domain.downloads.write(study, name, file, self.who, ids)
        )
