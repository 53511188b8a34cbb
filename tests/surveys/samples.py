"""Blocks, cohorts, files and people that tests of several subjects use."""

from django.core.files.uploadedfile import SimpleUploadedFile

from surveys.domain.jobs import fetching
from surveys.domain.library import receiving
from tests.explainers.samples import houses
from tests.support import Visitor

LONG_AGO = "2020-01-01T00:00Z"
LABELS_ONLY = {"labels": []}
THREE_VARIANTS = {"labels": [], "clue": ["clue"], "near": ["nearest"]}
PANEL = {"main": {"recruit": "panel"}}
NOTES = {"task": "questionnaire", "questions": [{"name": "notes", "text": "?", "type": "text"}]}
AGE = {"task": "questionnaire", "questions": [{"name": "age", "text": "Age?", "type": "number"}]}

# Its first option screens out, its second fails the check, and its third passes.
SCREENING = {
    "task": "questionnaire",
    "tries": 1,
    "questions": [
        {
            "name": "a",
            "text": "?",
            "options": ["x", "y", "z"],
            "screen_out": ["x"],
            "correct": ["z"],
        }
    ],
}

QUESTIONS = [
    {
        "name": "age",
        "text": "Your age?",
        "type": "number",
        "min": 0,
        "max": 120,
        "screen_below": 18,
    },
    {
        "name": "tools",
        "text": "Which do you use?",
        "type": "multiple",
        "options": ["R", "Python", "SPSS"],
    },
    {"name": "trust", "text": "I trust AI.", "type": "likert"},
    {"name": "notes", "text": "Anything else?", "type": "text", "required": False},
    {
        "name": "task",
        "text": "What will you judge?",
        "options": ["People", "The AI"],
        "correct": ["The AI"],
    },
]
QUESTIONNAIRE = {"task": "questionnaire", "questions": QUESTIONS}
FILLED = {"q0": "30", "q1": [0, 2], "q2": 4, "q3": "=cmd\r\nline two", "q4": 1}


def houses_file(name):
    return SimpleUploadedFile(name, houses().to_csv(index=False).encode())


def upload_houses(project, name):
    job = receiving.receive_data(project, houses_file(name), "test")
    return project.uploads.get(pk=fetching.outcome(job).made)


def add_finishers(count):
    """People who differ, so that there is noise to test against."""
    people = []
    for number in range(count):
        visitor = Visitor().agree().advance(steps=2)
        visitor.advance(right=False, steps=number % 4).finish()
        people.append(visitor.record)
    return people


MATRIX = {
    "name": "views",
    "text": "How far do you agree?",
    "type": "matrix",
    "rows": {"reliable": "The AI is reliable.", "wary": "I am wary of it.", "safe": "It is safe."},
}
RANKING = {
    "name": "best",
    "text": "Which helped most?",
    "type": "ranking",
    "options": ["Examples", "Changes", "Scores"],
}
SLIDER = {
    "name": "effort",
    "text": "How hard was it?",
    "type": "slider",
    "labels": ["Very easy", "Very hard"],
}
EVERY_TYPE = [
    MATRIX | {"shuffle": True},
    RANKING,
    SLIDER,
    {"name": "role", "text": "Your role?", "options": ["Student", "Other"], "shuffle": True},
    {"name": "tools", "text": "Your tools?", "type": "multiple", "options": ["R", "SPSS"]},
    {"name": "liked", "text": "I liked it.", "type": "likert"},
    {"name": "years", "text": "Years of study?", "type": "number"},
    {"name": "notes", "text": "Anything else?", "type": "text", "required": False},
    {"name": "why", "text": "Why?", "type": "text", "if": {"question": "effort", "above": 50}},
]
TRUST = {"trust": {"questions": ["reliable", "wary", "safe"], "reverse": ["wary"]}}
