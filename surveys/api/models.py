"""Uploads, jobs and bundles."""

import shutil
from dataclasses import asdict
from typing import Any

from django.http import HttpResponseBase
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.decorators import action
from rest_framework.generics import get_object_or_404
from rest_framework.parsers import MultiPartParser
from rest_framework.request import Request
from rest_framework.response import Response

from explainers.common.errors import InputError
from explainers.common.vocabulary import KINDS
from surveys import domain
from surveys.api.base import Resource
from surveys.models import Job, Role, StoredBundle, Upload
from surveys.storage import reading
from surveys.views.shared import download

READING: dict[str, Role | str] = {
    "list": "logged in",
    "create": "editor of the named project",
    "retrieve": Role.ANALYST,
}


class FileSerializer(serializers.Serializer[Any]):
    project = serializers.IntegerField()
    file = serializers.FileField()


class DataFileSerializer(FileSerializer):
    sheet = serializers.CharField(required=False, max_length=200)


class UploadSerializer(serializers.ModelSerializer[Upload]):
    class Meta:
        model = Upload
        fields = ["id", "project", "name", "columns", "created_at"]


class BundleSerializer(serializers.ModelSerializer[StoredBundle]):
    reference = serializers.CharField(help_text="What a study file calls this bundle.")

    class Meta:
        model = StoredBundle
        fields = ["id", "project", "reference", "name", "digest", "kinds", "methods", "created_at"]


class JobSerializer(serializers.ModelSerializer[Job]):
    class Meta:
        model = Job
        fields = [
            "id",
            "project",
            "command",
            "data",
            "upload",
            "recipe",
            "status",
            "stage",
            "progress",
            "error",
            "bundle",
            "created_at",
        ]


class NewJobSerializer(serializers.Serializer[Any]):
    project = serializers.IntegerField()
    command = serializers.ChoiceField(Job.Command.values, default="explain")
    dataset = serializers.CharField(
        required=False, help_text="A built-in dataset, if there is no upload."
    )
    upload = serializers.IntegerField(required=False)
    recipe = serializers.DictField(
        default=dict, help_text="As in a recipe file: target, columns, seed and so on."
    )


class ItemQuerySerializer(serializers.Serializer[Any]):
    kind = serializers.ChoiceField(
        KINDS, required=False, help_text="Adds uncertainty and explanations."
    )
    which = serializers.ChoiceField(["all", "certain", "uncertain"], default="all")
    page = serializers.IntegerField(required=False)


class Uploads(Resource):
    """Data that was uploaded, with the columns that were inferred."""

    queryset, serializer_class, parser_classes = (
        Upload.objects.all(),
        UploadSerializer,
        [MultiPartParser],
    )
    rules = READING | {"retrieve": Role.EDITOR}

    @extend_schema(request=DataFileSerializer)
    def create(self, request: Request) -> Response:
        """Upload a table, or a zip of images."""
        return self.showing(domain.uploads.add(**self.given(DataFileSerializer)), 201)


class Jobs(Resource):
    """Training jobs, with their progress."""

    queryset, serializer_class = Job.objects.all(), JobSerializer
    rules = READING | {"cancel": Role.EDITOR, "retry": Role.EDITOR}

    @extend_schema(request=NewJobSerializer)
    def create(self, request: Request) -> Response:
        """Queue a job that makes a bundle."""
        given = self.given(NewJobSerializer)
        if ("upload" in given) == ("dataset" in given):
            raise InputError("Give either an upload or a dataset.")
        data = given.get("dataset") or get_object_or_404(
            given["project"].uploads.all(), pk=given["upload"]
        )
        return self.showing(
            domain.jobs.start(given["project"], given["command"], data, given["recipe"]), 201
        )

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def cancel(self, request: Request, pk: str) -> Response:
        """Stop a job that is queued or running."""
        domain.jobs.cancel(self.get_object())
        return self.showing(self.get_object())

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def retry(self, request: Request, pk: str) -> Response:
        """Queue a failed or cancelled job again."""
        domain.jobs.retry(self.get_object())
        return self.showing(self.get_object())


class Bundles(Resource):
    """Models with their items and explanations."""

    queryset, serializer_class, parser_classes = (
        StoredBundle.objects.all(),
        BundleSerializer,
        [MultiPartParser],
    )
    rules = READING | {"card": Role.ANALYST, "items": Role.ANALYST, "zip": Role.EDITOR}

    @extend_schema(request=FileSerializer)
    def create(self, request: Request) -> Response:
        """Upload a bundle as a zip."""
        given = self.given(FileSerializer)
        return self.showing(domain.bundles.add(given["project"], given["file"]), 201)

    @extend_schema(responses=dict)
    @action(detail=True)
    def card(self, request: Request, pk: str) -> Response:
        """The manifest, and the model card's tables."""
        stored = self.get_object()
        sections = [asdict(section) for section in domain.cards.card(stored.file.name).sections]
        return Response(
            {"manifest": domain.bundles.opened(stored).manifest.model_dump(), "sections": sections}
        )

    @extend_schema(parameters=[ItemQuerySerializer], responses=dict)
    @action(detail=True)
    def items(self, request: Request, pk: str) -> Response:
        """The test items, page by page."""
        stored, query = self.get_object(), self.given(ItemQuerySerializer, request.query_params)
        bundle, kind = domain.bundles.opened(stored), query.get("kind")
        ids = self.paginate_queryset(domain.browsing.item_ids(bundle, kind, query["which"])) or []
        return self.get_paginated_response(
            [domain.browsing.described(bundle, i, kind, stored.methods) for i in ids]
        )

    @extend_schema(responses={(200, "application/zip"): bytes})
    @action(detail=True)
    def zip(self, request: Request, pk: str) -> HttpResponseBase:
        """Download the bundle."""
        with reading(self.get_object().file.name) as stored:
            return download("bundle.zip", lambda file: shutil.copyfileobj(stored, file))
