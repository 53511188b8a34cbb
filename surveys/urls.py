from django.urls import include, path

from surveys.views.health import health
from surveys.views.participant import entering, taking
from surveys.views.participant.pictures import picture
from surveys.views.workbench import (
    accounts,
    editor,
    inspecting,
    jobs,
    library,
    part_editor,
    participants,
    paying,
    recruiting,
    results,
    studies,
    uploads,
)

study = [
    path("", studies.overview, name="study"),
    path("act/", studies.act, name="act"),
    path("log/", studies.audit, name="audit"),
    path("design/", editor.design, name="design"),
    path("design/general/", part_editor.edit, name="edit"),
    path("design/file/", editor.edit_file, name="edit_file"),
    path("design/study.yaml", editor.study_file, name="study_file"),
    path("design/part/<part>/", part_editor.edit, name="edit"),
    path("items/", inspecting.items, name="items"),
    path("items/<int:number>/", inspecting.items, name="items"),
    path("preview/", inspecting.preview, name="preview"),
    path("check/", inspecting.check, name="check"),
    path("recruit/", recruiting.recruit, name="recruit"),
    path("recruit/<slug:cohort>/links.txt", recruiting.invitations, name="invitations"),
    path("recruit/<slug:cohort>/prolific/", paying.prolific, name="prolific"),
    path("participants/", participants.listing, name="participants"),
    path("participants/<int:number>/", participants.participant, name="participant"),
    path("results/", results.results, name="results"),
    path("results/plan/", results.plan_from, name="plan_from"),
    path("downloads/<name>", results.export, name="export"),
]

urlpatterns = [
    path("s/<slug:slug>/", entering.enter, name="enter"),
    path("s/<slug:slug>/<slug:cohort>/", entering.enter, name="enter"),
    path("p/<slug:token>/", taking.page, name="page"),
    path("p/<slug:token>/withdraw/", taking.withdraw, name="withdraw"),
    path("p/<slug:token>/next/", taking.next_person, name="next_person"),
    path("pictures/<name>", picture, name="picture"),
    path("health/", health, name="health"),
    path("", studies.home, name="home"),
    path("login/", accounts.log_in, name="login"),
    path("logout/", accounts.log_out, name="logout"),
    path("account/", accounts.account, name="account"),
    path("invitations/<slug:token>/", accounts.invitation, name="invitation"),
    path("projects/", accounts.projects, name="projects"),
    path("projects/<int:project>/", accounts.project, name="project"),
    path("models/", library.models, name="models"),
    path("models/new/", library.new_model, name="new_model"),
    path("uploads/<int:upload>/", uploads.upload, name="upload"),
    path("jobs/<int:job>/", jobs.job, name="job"),
    path("bundles/<int:bundle>/", library.card, name="bundle"),
    path("bundles/<int:bundle>/bundle.zip", library.bundle_zip, name="bundle_zip"),
    path("new-study/", studies.new_study, name="new_study"),
    path("studies/<slug:study>/", include(study)),
    path("power/", results.power, name="power"),
    path("api/", include("surveys.api.urls")),
]
