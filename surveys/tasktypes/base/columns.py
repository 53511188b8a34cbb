"""The names that exports give their own columns, which a question after a trial can't have."""

RESERVED = {
    *("participant", "cohort", "variant", "block", "item", "answer", "correct", "seconds"),
    *("position", "truth", "chance", "error", "confidence", "question_set", "version"),
    *("excluded", "role", "variant_order", "planned_outcome", "recruiting", "stopping"),
    *("simulated", "recruiter_id", "state", "code", "consented_at", "minutes", "failed_checks"),
    *("accuracy", "measure", "value", "arm", "period", "order", "planned_design"),
    *("move", "detail", "participant_id", "version_id", "rota", "seen_at", "pace", "finished"),
}
