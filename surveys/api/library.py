"""Uploads, jobs and bundles."""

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
from explainers.training.recipe import RECIPES
from surveys.api.base import READING, Resource, json_result
from surveys.domain.jobs import fetching, kinds, training
from surveys.domain.library import receiving
from surveys.models import Job, Role, StoredBundle, Upload
from surveys.storage import reading
from surveys.views.shared import download


class FileSerializer(serializers.Serializer[Any]):
    project = serializers.IntegerField()
    file = serializers.FileField()


class DataFileSerializer(FileSerializer):
    sheet = serializers.CharField(required=False, max_length=200)


class UploadSerializer(serializers.ModelSerializer[Upload]):
    class Meta:
        model = Upload
        fields = ["id", "project", "name", "columns", "notes", "created_at"]


class ColumnSerializer(serializers.Serializer[Any]):
    name = serializers.CharField()
    form = serializers.CharField(help_text="As inferred. A block's `columns` can set another.")
    role = serializers.CharField(help_text="A guess: show, truth, advice, aid, options or unused.")
    examples = serializers.ListField(child=serializers.CharField())


class BundleSerializer(serializers.ModelSerializer[StoredBundle]):
    reference = serializers.CharField(help_text="What a study file calls this bundle.")
    columns = ColumnSerializer(many=True, help_text="Only a plain table has them.")

    class Meta:
        model = StoredBundle
        fields = [
            "id",
            "project",
            "reference",
            "name",
            "digest",
            "capabilities",
            "kinds",
            "methods",
            "columns",
            "created_at",
        ]


class JobSerializer(serializers.ModelSerializer[Job]):
    command = serializers.CharField(source="kind")
    recipe = serializers.DictField(source="arguments")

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
    command = serializers.ChoiceField(list(RECIPES), default="explain")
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
    page = serializers.IntegerField(default=1, min_value=1)


class Uploads(Resource):
    """Data that was uploaded, with the columns that were inferred."""

    queryset = Upload.objects.all()
    serializer_class = UploadSerializer
    parser_classes = [MultiPartParser]
    rules = READING | {"retrieve": Role.EDITOR}

    @extend_schema(request=DataFileSerializer)
    def create(self, request: Request) -> Response:
        """Upload a table, or a zip of images."""
        job = receiving.receive_data(who=self.who, **self.given(DataFileSerializer))
        return self.showing(Upload.objects.get(pk=fetching.outcome(job).made), 201)


class Jobs(Resource):
    """Training jobs, with their progress."""

    queryset = training.trainings()
    serializer_class = JobSerializer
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
            training.start(given["project"], given["command"], data, given["recipe"]), 201
        )

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def cancel(self, request: Request, pk: str) -> Response:
        """Stop a job that is queued or running."""
        training.cancel(self.get_object())
        return self.showing(self.get_object())

    @extend_schema(request=None)
    @action(["post"], detail=True)
    def retry(self, request: Request, pk: str) -> Response:
        """Queue a failed or cancelled job again."""
        training.retry(self.get_object())
        return self.showing(self.get_object())


class Bundles(Resource):
    """Models with their items and explanations, and plain tables."""

    queryset = StoredBundle.objects.all()
    serializer_class = BundleSerializer
    parser_classes = [MultiPartParser]
    rules = READING | {
        "tables": READING["create"],
        "card": Role.ANALYST,
        "items": Role.ANALYST,
        "zip": Role.EDITOR,
    }

    @extend_schema(request=FileSerializer)
    def create(self, request: Request) -> Response:
        """Upload a bundle as a zip."""
        job = receiving.receive_bundle(who=self.who, **self.given(FileSerializer))
        return self.showing(StoredBundle.objects.get(pk=fetching.outcome(job).made), 201)

    @extend_schema(request=DataFileSerializer, responses={201: BundleSerializer})
    @action(["post"], detail=False)
    def tables(self, request: Request) -> Response:
        """Upload a plain table, or a zip of one with its images. `items` can then name it."""
        job = receiving.receive_table(who=self.who, **self.given(DataFileSerializer))
        return self.showing(StoredBundle.objects.get(pk=fetching.outcome(job).made), 201)

    @extend_schema(responses=dict)
    @action(detail=True)
    def card(self, request: Request, pk: str) -> HttpResponseBase:
        """The manifest, and the model card's tables."""
        stored = self.get_object()
        return json_result(kinds.Card(bundle=stored.pk, form="json"), stored.project)

    @extend_schema(parameters=[ItemQuerySerializer], responses=dict)
    @action(detail=True)
    def items(self, request: Request, pk: str) -> Response:
        """The test items, page by page."""
        stored = self.get_object()
        query = self.given(ItemQuerySerializer, request.query_params)
        work = kinds.BundleItems(
            bundle=stored.pk,
            uncertainty=query.get("kind"),
            which=query["which"],
            page=query["page"],
        )
        found = fetching.result(work, stored.project).json()
        self.paginate_queryset(range(found["count"]))  # for the links to other pages
        return self.get_paginated_response(found["results"])

    @extend_schema(responses={(200, "application/zip"): bytes})
    @action(detail=True)
    def zip(self, request: Request, pk: str) -> HttpResponseBase:
        """Download the bundle."""
        return download("bundle.zip", reading(self.get_object().file.name))
