"""What all routes share: each action states the role that it needs."""

from typing import Any, ClassVar

from django.contrib.auth.models import User
from django.db.models import QuerySet
from django.http import HttpResponseBase
from django.utils.functional import SimpleLazyObject
from rest_framework import mixins, serializers, viewsets
from rest_framework.generics import get_object_or_404
from rest_framework.request import Request
from rest_framework.response import Response

from surveys.access import require
from surveys.domain.accounts import members
from surveys.domain.jobs import asking, fetching, kinds
from surveys.models import Project, Role
from surveys.nul import refuse_nul
from surveys.views.shared import response_of

Schema = type[serializers.BaseSerializer[Any]]
READING: dict[str, Role | str] = {
    "list": "logged in",
    "create": "editor of the named project",
    "retrieve": Role.ANALYST,
}


def json_result(work: kinds.Reading, subject: asking.Subject) -> HttpResponseBase:
    """Waits for the job, and passes on the JSON that it wrote."""
    return response_of(fetching.result(work, subject).file, content_type="application/json")


class Resource(mixins.ListModelMixin, mixins.RetrieveModelMixin, viewsets.GenericViewSet[Any]):
    rules: ClassVar[dict[str, Role | str]]
    lookup_value_regex = "[0-9]+"

    @property
    def user(self) -> User:
        assert isinstance(self.request.user, User)  # noqa: S101 (IsAuthenticated has seen to it)
        return self.request.user

    @property
    def who(self) -> str:
        return self.user.username

    def projects(self) -> QuerySet[Project]:
        listed = self.rules["retrieve"] if self.action == "list" else Role.ANALYST
        return members.projects_of(self.user, Role(listed))

    def get_queryset(self) -> QuerySet[Any]:
        return super().get_queryset().filter(project__in=self.projects())

    def check_object_permissions(self, request: Request, subject: Any) -> None:
        require(self.user, subject, Role(self.rules[self.action]))

    def given(
        self, schema: type[serializers.Serializer[Any]], source: Any = None
    ) -> dict[str, Any]:
        """The validated input. A `project` in it must be one that the user may edit."""
        checked = schema(data=self.request.data if source is None else source)
        checked.is_valid(raise_exception=True)
        data = dict(checked.validated_data)
        refuse_nul(data)
        if "project" in data:
            data["project"] = get_object_or_404(Project.objects.all(), pk=data["project"])
            require(self.user, data["project"], Role.EDITOR)
        return data

    def get_serializer_context(self) -> dict[str, Any]:
        editable = SimpleLazyObject(
            lambda: {project.pk for project in members.projects_of(self.user, Role.EDITOR)}
        )
        return {**super().get_serializer_context(), "editable": editable}

    def showing(self, subject: Any, status: int = 200, schema: Schema | None = None) -> Response:
        schema = schema or self.get_serializer_class()
        return Response(schema(subject, context=self.get_serializer_context()).data, status)

    def listing(self, entries: Any, schema: Schema) -> Response:
        page = self.paginate_queryset(entries)
        shown = schema(page, many=True, context=self.get_serializer_context())
        return self.get_paginated_response(shown.data)
