from django.http import HttpRequest, JsonResponse
from django.urls import path, re_path
from django.views.decorators.csrf import csrf_exempt
from rest_framework.routers import SimpleRouter

from surveys.access import anyone
from surveys.api import library, projects, reference, studies

router = SimpleRouter()
router.register("projects", projects.Projects, "api-projects")
router.register("uploads", library.Uploads, "api-uploads")
router.register("jobs", library.Jobs, "api-jobs")
router.register("bundles", library.Bundles, "api-bundles")
router.register("studies", studies.Studies, "api-studies")
router.register("power", projects.Power, "api-power")


@anyone
@csrf_exempt
def unknown(request: HttpRequest) -> JsonResponse:
    return JsonResponse(
        {"detail": "There is no such route. Routes end in a slash; see /api/."}, status=404
    )


urlpatterns = [
    path("", reference.reference, name="api"),
    path("openapi.json", reference.schema, name="openapi"),
    path("study-file.json", reference.study_file_schema, name="study_file_schema"),
    *router.urls,
    re_path("", unknown),
]
