"""What participants' pages show, and what they must not."""

import re

from tests.support import Visitor, make_study, opened_block


def without_values(html):
    return re.sub(r"<td>.*?</td>|\d+", "", html)


def question_pages(visitor):
    visitor.advance(steps=2)
    while visitor.is_answering:
        yield visitor.html
        visitor.advance()


def test_no_page_names_a_variant_or_a_method(project):
    make_study(project, variants={"zzplain": [], "zzhelped": ["clue"]})
    for _ in range(2):
        pages = list(question_pages(Visitor().agree()))
        assert len(pages) == 4
        assert not re.search("zz|clue", "".join(pages), re.I)


def test_only_the_examples_of_the_explained_variant_show_a_change(study):
    for _ in range(2):
        visitor = Visitor().agree()
        explained = visitor.record.variant == "clue"
        for page in question_pages(visitor):
            question, examples = page.split('<div id="examples">')
            assert "If this were changed" not in question
            assert ("If this were changed" in examples) == explained


def test_all_questions_look_alike_apart_from_their_values(study):
    names = set()
    layouts = set()
    for _ in range(2):
        for page in question_pages(Visitor().agree()):
            question, _ = page.split('<div id="examples">')
            names.add(re.search(r"about (Person \d+)", question)[1])
            layouts.add(without_values(question))
    assert names == {question.name for question in opened_block(study).questions}
    assert len(layouts) == 1
