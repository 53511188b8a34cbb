"""Reads the design check."""

from surveys.domain.design import check
from tests.support import spec_of


def checked(project, **fields):
    return check.check(project, spec_of(**fields))


def said(result, level):
    """The texts of all findings of this level."""
    return " ".join(finding.text for finding in result.findings if finding.level == level)
