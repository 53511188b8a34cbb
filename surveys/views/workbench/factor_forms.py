"""The forms for a factor, and for a level or a variant."""

from django import forms
from django.http import QueryDict

from surveys.domain.design import drafts, from_tables
from surveys.domain.design.editing import NEW
from surveys.models import Study
from surveys.studyfile.schema import StudyFile
from surveys.tasktypes.base.block import ItemBlock
from surveys.views.workbench.forms import Lines, PartForm, name_field, ticks
from surveys.views.workbench.parts import Part


class LevelNames(Lines):
    def clean(self, value: str) -> list[str]:
        names = [name_field().clean(line) for line in super().clean(value)]
        if len(names) < 2:
            raise forms.ValidationError("Give two or more levels.")
        if len(set(names)) < len(names):
            raise forms.ValidationError("Give each level its own name.")
        return names


def factor_form(spec: StudyFile, part: Part, data: QueryDict | None) -> PartForm:
    is_new = part.path[-1] == NEW
    is_variants = bool(spec.variants) and not is_new
    level = "variant" if is_variants else "level"
    form = PartForm(data, initial=part.fields)
    form.fields["name"] = name_field()
    if is_variants:
        form.fields["name"].widget = forms.HiddenInput()
    if is_new:
        form.fields["levels"] = LevelNames(
            help_text="One name on each line, the baseline first. You choose what each shows next."
        )
    form.fields["within"] = forms.TypedChoiceField(
        label="Who gets what",
        choices=[
            (False, f"Between participants: each gets one {level}"),
            (True, f"Within participants: each gets every {level}, one after another"),
        ],
        coerce=lambda value: value == "True",
        widget=forms.RadioSelect,
    )
    if is_new and spec.variants:
        first = form.fields["first_factor"] = name_field()
        first.label = "A name for the factor that you have already"
        first.help_text = f"Your variants become its levels: {', '.join(spec.variants)}."
        first.initial = "explanation"
    return form


def level_form(study: Study, part: Part, data: QueryDict | None) -> PartForm:
    bundles = {bundle.reference: bundle for bundle in study.project.bundles.all()}
    offered: list[str] = []
    for block in drafts.draft_of(study).blocks:
        if isinstance(block, ItemBlock):
            offered += from_tables.offered_aids(bundles[block.bundle], block) + block.switches
    if part.path[0] == "variants":
        hint = "With nothing ticked, participants see no advice and no explanation."
    else:
        hint = "A variant shows all that is ticked for any of its levels."
    saved = part.fields.get("methods", [])
    form = PartForm(data, initial=part.fields)
    form.fields["name"] = name_field()
    form.fields["methods"] = ticks(saved + offered, saved, label="What it shows", help_text=hint)
    return form
