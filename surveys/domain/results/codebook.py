"""What each column of an export means."""

CODEBOOK = {
    "participant": "A number within this installation. SIM marks a simulated participant.",
    "cohort": "Who was recruited.",
    "variant": "What was shown. With factors, their levels joined by /. Outside the within-subject "
    "levels, and in the wide table, such a factor's level is “all”.",
    "block": "The part of the study.",
    "item": "The item's id in its bundle, a prompt's id, or a questionnaire question's name.",
    "answer": "What was entered. A Likert answer counts from 1; several choices are a JSON list.",
    "correct": "1 if the answer was right (a number: within the block's tolerance), else 0.",
    "seconds": "From the participant's previous form to this one, on the server's clock. "
    "Includes breaks and, for a concept question, all of its checks.",
    "position": "The row's place in the order in which this participant answered, from 1.",
    "truth": "The right answer.",
    "chance": "The chance of guessing right.",
    "error": "For a number: its absolute distance from the right answer.",
    "confidence": "The participant's rating, from 1 (just guessing) upwards.",
    "question_set": "Which of the study's sets of questions the participant got.",
    "version": "The frozen version of the study that the participant saw and consented to.",
    "excluded": "Why the analysis leaves the participant out. Empty for those who count.",
    "role": "question, judgement, known (a judgement in a check), practice, attention, "
    "comprehension, questionnaire or correction.",
    "variant_order": "The variant's place in the study file. The first is the baseline.",
    "planned_outcome": "The column that the frozen plan names as the outcome.",
    "recruiting": "1 if the study was neither closed nor at its planned size at the export. Losing "
    "someone after that size leaves it at 0, until someone new joins.",
    "stopping": "How the study came by its size: planned, resized, refilled, early, unplanned, "
    "or extended after its final test. Empty while that is still open.",
    "simulated": "1 if a program made up these answers. They are no evidence about people.",
    "recruiter_id": "The id from Prolific or a panel. Only in exports where an owner asked for it.",
    "state": "active, finished, screened_out, failed_check, withdrawn or erased.",
    "code": "The participant's own completion code. Only beside recruiter_id.",
    "consented_at": "When the participant consented, in UTC.",
    "minutes": "From consent to the participant's last form.",
    "failed_checks": "Attention checks failed.",
    "accuracy": "The share of the participant's scored answers that were right.",
    "<block>: <item>": "In the wide table: the participant's answer to that item.",
}

OF_WIDE = {  # only, so a question after a trial may have such a name
    "flags": "Signs of a poor answer, with spaces between. The table `flags` has their evidence.",
}

DESIGN = {
    "period": "Within subjects: 1 in the participant's first variant, 2 in the next, and so on.",
    "order": "Within subjects, in the wide table: the participant's variants, in their order.",
    "planned_design": "In each participant's first row: the factors, outcomes, contrasts, "
    "moderators and scales, as JSON. Analysis reads it.",
}

STIMULI = {
    "version": "The frozen version of the study. Empty for a study that has never been opened.",
    "block": CODEBOOK["block"],
    "variant": CODEBOOK["variant"],
    "question_set": "Which of the study's sets of questions it is shown with.",
    "part": "Only where a block has parts. Within subjects: the period, in which whoever has this "
    "variant then sees it. In a matched pair: which of the two draws it belongs to.",
    "role": "context, explanation, practice or question.",
    "item": "The item's id in its bundle. For an explanation: the item that it explains, if any.",
    "for_item": "In a paired block: the question that it stands beside.",
    "truth": "The right answer. For a changed item or an example: the model's verdict on that. "
    "For a prediction: the predicted value.",
    "name": "What participants are told the item is called.",
    "method": "For an explanation: the method that made it, or its column.",
    "form": "The aid's form, such as prediction or spans, or missing where the page says that "
    "there is none.",
    "scores": "For an attribution of a table: each feature's score, as a JSON object. For spans: "
    "a JSON list of [start, end, weight]. For a confidence: its number.",
    "image": "The picture, or a map's colours: as a data URL, or as an address on the server that "
    "is also its path in the replication package.",
    "shown_text": "Only where a prediction, a confidence or a written explanation is shown: its "
    "words.",
    "<feature>": "Its value in the data's own units, after any change. A feature that is named "
    "like another column has “ (feature)” added. Small pictures have pixel0, pixel1, and so on.",
}
