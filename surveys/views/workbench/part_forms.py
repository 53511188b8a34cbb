"""The form for each part of a study file."""

from django.http import QueryDict

from surveys.display.wording import Wording
from surveys.domain.design import drafts
from surveys.domain.design.editing import NoSuchPartError
from surveys.models import Study
from surveys.studyfile.schema import Cohort, StudyFile
from surveys.views.workbench import block_forms, factor_forms, plan_forms
from surveys.views.workbench.forms import PartForm, SchemaForm, name_field
from surveys.views.workbench.parts import OWN_PAGES, Part


def form_for(study: Study, part: Part, data: QueryDict | None) -> PartForm:
    spec = drafts.draft_of(study)
    match part.path:
        case []:
            form = SchemaForm(StudyFile, part.fields, data, OWN_PAGES)
            form.defaults |= spec.usual_texts
            form.initial = form.defaults | part.fields
            return form
        case ["wording"]:
            return SchemaForm(Wording, part.fields, data)
        case ["cohorts", _]:
            form = SchemaForm(Cohort, part.fields, data)
            form.add_first("name", name_field())
            return form
        case ["variants", _] | ["factors", _, _]:
            return factor_forms.level_form(study, part, data)
        case ["factors", _]:
            return factor_forms.factor_form(spec, part, data)
        case ["plan"]:
            return plan_forms.plan_form(spec, part, data)
        case ["plan", "outcomes", _]:
            return plan_forms.outcome_form(spec, part, data)
        case ["plan", "contrasts", _]:
            return plan_forms.contrast_form(spec, part, data)
        case ["blocks", _]:
            return block_forms.BlockForm(study, part, data)
        case ["blocks", _, *_]:
            return block_forms.inner_form(spec, part, data)
    raise NoSuchPartError
