"""Projects, their members, and planning."""

from typing import Any

from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.urls import reverse
from drf_spectacular.utils import OpenApiParameter, extend_schema
from pydantic import BaseModel
from rest_framework import serializers, viewsets
from rest_framework.decorators import action
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from analysis.assumptions import Assumptions
from analysis.ranking_assumptions import RankingAssumptions
from explainers.common.errors import validated
from surveys.api.base import Resource, json_result
from surveys.domain.accounts import members
from surveys.domain.jobs import kinds
from surveys.models import Membership, Project, Role
from surveys.views.shared import base_url

ROLES = {role.name.lower(): role for role in Role}


class ProjectSerializer(serializers.ModelSerializer[Project]):
    class Meta:
        model = Project
        fields = ["id", "name"]


class MemberSerializer(serializers.Serializer[Membership]):
    username = serializers.CharField(source="user.username")
    role = serializers.SerializerMethodField()

    def get_role(self, membership: Membership) -> str:
        return Role(membership.role).name.lower()


class InvitationSerializer(serializers.Serializer[Any]):
    role = serializers.ChoiceField(list(ROLES), write_only=True)
    link = serializers.CharField(read_only=True)


class RoleChangeSerializer(serializers.Serializer[Any]):
    username = serializers.CharField()
    role = serializers.ChoiceField(
        list(ROLES), allow_null=True, help_text="Null removes the member."
    )


class Projects(Resource):
    """The projects that you belong to."""

    queryset = Project.objects.all()
    serializer_class = ProjectSerializer
    rules = {
        "list": "logged in",
        "create": "logged in",
        "retrieve": Role.ANALYST,
        "members": Role.ANALYST,
        "invite": Role.OWNER,
        "role": Role.OWNER,
    }

    def get_queryset(self) -> QuerySet[Project]:
        if getattr(self, "swagger_fake_view", False):  # set while the schema is generated
            return Project.objects.none()
        return self.projects()

    def create(self, request: Request) -> Response:
        """Start a project, as its owner."""
        name = self.given(ProjectSerializer)["name"]
        project = members.create_project(self.user, name)
        return self.showing(project, 201)

    @extend_schema(responses=MemberSerializer(many=True))
    @action(detail=True)
    def members(self, request: Request, pk: str) -> Response:
        """The members and their roles."""
        return self.listing(self.get_object().memberships.select_related("user"), MemberSerializer)

    @extend_schema(request=InvitationSerializer, responses={201: InvitationSerializer})
    @action(["post"], detail=True)
    def invite(self, request: Request, pk: str) -> Response:
        """Make a link that admits one person within seven days."""
        project = self.get_object()
        role = ROLES[self.given(InvitationSerializer)["role"]]
        token = members.invite(project, role, self.user)
        return Response({"link": base_url(request) + reverse("invitation", args=[token])}, 201)

    @extend_schema(request=RoleChangeSerializer, responses={204: None})
    @action(["post"], detail=True)
    def role(self, request: Request, pk: str) -> Response:
        """Change a member's role, or remove them."""
        project = self.get_object()
        data = self.given(RoleChangeSerializer)
        membership = get_object_or_404(project.memberships.all(), user__username=data["username"])
        members.set_role(membership, ROLES.get(data["role"]))
        return Response(status=204)


STUDIES = OpenApiParameter(
    "studies",
    {"type": "integer", "minimum": 10, "maximum": 2000},
    description="How many are simulated for each size. Fewer are quicker, and rougher.",
)


def planned(kind: type[kinds.Reading], assumed: BaseModel, request: Request) -> HttpResponseBase:
    given = {name: value for name, value in request.query_params.items() if name == STUDIES.name}
    return json_result(validated(kind, {"assumptions": assumed, "form": "json"} | given), None)


class Power(viewsets.ViewSet):
    rules = {"create": "logged in", "systems": "logged in"}

    @extend_schema(
        request={"application/json": Assumptions.model_json_schema()},
        parameters=[STUDIES],
        responses={200: dict},
    )
    def create(self, request: Request) -> HttpResponseBase:
        """Simulate power curves, with their cost, from assumptions."""
        return planned(kinds.Power, validated(Assumptions, request.data), request)

    @extend_schema(
        request={"application/json": RankingAssumptions.model_json_schema()},
        parameters=[STUDIES],
        responses={200: dict},
    )
    @action(["post"], detail=False)
    def systems(self, request: Request) -> HttpResponseBase:
        """Simulate how many prompts and raters tell two systems apart."""
        return planned(kinds.RankingPower, validated(RankingAssumptions, request.data), request)
