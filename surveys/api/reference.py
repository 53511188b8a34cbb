"""The API's OpenAPI schema, a page that lays it out, and the study file's JSON Schema."""

from functools import cache
from typing import Any

from django.http import HttpRequest, HttpResponse, JsonResponse
from django.shortcuts import render
from drf_spectacular.generators import SchemaGenerator

from surveys.access import anyone
from surveys.studyfile.schema import StudyFile

ERRORS = {
    "400": "Bad input",
    "401": "No valid token",
    "403": "Your role is too low",
    "404": "Not found",
    "409": "The draft has another revision",
    "415": "Wrong content type",
    "503": "The server is busy; try again",
}
ERROR = {"type": "object", "properties": {"detail": {"type": "string"}}, "required": ["detail"]}


def document_errors(result: dict[str, Any], **_: Any) -> dict[str, Any]:
    for operations in result["paths"].values():
        for operation in operations.values():
            for code, text in ERRORS.items():
                operation["responses"][code] = {
                    "description": text,
                    "content": {"application/json": {"schema": ERROR}},
                }
    return result


@cache
def openapi() -> dict[str, Any]:
    return dict(SchemaGenerator().get_schema(public=True))


def schema_of(body: dict[str, Any] | None) -> dict[str, Any]:
    """Of a request or a response, in its first content type, with a reference looked up."""
    if not body or not body.get("content"):
        return {}
    first_content = next(iter(body["content"].values()))
    stated = first_content.get("schema", {})
    component = stated.get("$ref", "").split("/")[-1]
    return dict(openapi()["components"]["schemas"].get(component, stated))


def fields_of(body: dict[str, Any] | None) -> list[dict[str, Any]]:
    """In the shape of OpenAPI's parameters, so that the page lists both alike."""
    body_schema = schema_of(body)
    required = body_schema.get("required", [])
    return [
        {"name": name, "required": name in required, "schema": field} | field
        for name, field in body_schema.get("properties", {}).items()
    ]


def describe_route(path: str, method: str, operation: dict[str, Any]) -> dict[str, Any]:
    parameters = [
        parameter
        for parameter in operation.get("parameters", [])
        if parameter["in"] == "query" or "description" in parameter
    ]
    success = next(iter(operation["responses"].values()))
    return {
        "method": method.upper(),
        "path": path,
        "tag": operation["tags"][0],
        "text": operation.get("description", ""),
        "inputs": parameters + fields_of(operation.get("requestBody")),
        "outputs": fields_of(success),
    }


@anyone
def schema(request: HttpRequest) -> HttpResponse:
    return JsonResponse(openapi())


@anyone
def study_file_schema(request: HttpRequest) -> HttpResponse:
    return JsonResponse(
        {"$schema": "https://json-schema.org/draft/2020-12/schema"} | StudyFile.model_json_schema()
    )


@anyone
def reference(request: HttpRequest) -> HttpResponse:
    routes = [
        describe_route(path, method, operation)
        for path, operations in openapi()["paths"].items()
        for method, operation in operations.items()
    ]
    return render(request, "workbench/api.html", {"routes": routes})
