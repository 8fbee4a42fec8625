"""A conformance check or a proof as JUnit XML, with a test case for each check."""

import re
from xml.etree import ElementTree

from checker.conformance.result import Conformance
from checker.proving.result import ProofResult
from checker.report.marked import Marked, explanation
from model.text import printable

_TAGS = {
    "violated": "failure",
    "inconclusive": "error",
    "not-applicable": "skipped",
    "not-checked": "skipped",
}


def to_junit(found: Marked) -> str:
    root, command = (
        ElementTree.Element("testsuites"),
        "prove" if isinstance(found, ProofResult) else "conform",
    )
    suite = ElementTree.SubElement(root, "testsuite", name=f"ringcheck {command}")
    suite.set("time", f"{found.seconds:.3f}")
    root.set("time", f"{found.seconds:.3f}")
    share = f"{found.seconds / len(found.checks):.3f}"  # one search decides them all
    subject = found.settings.family.protocol.name if isinstance(found, Conformance) else "program"
    subject = "invariants" if isinstance(found, ProofResult) else subject
    classname = f"{command}.{subject}"
    for name, each in found.checks.items():
        case = ElementTree.SubElement(suite, "testcase", classname=classname, name=name, time=share)
        # A warning fails no build, and is no pass either.
        verdict = "warning" if name in found.warnings else each.verdict
        if verdict != "holds":
            message = _legal(f"{verdict}: {each.reason}")
            outcome = ElementTree.SubElement(case, _TAGS.get(verdict, "skipped"), message=message)
            outcome.text = _legal(explanation(found, name))
    suite.set("tests", str(len(suite)))
    for total, tag in (("failures", "failure"), ("errors", "error"), ("skipped", "skipped")):
        suite.set(total, str(len(suite.findall(f"testcase/{tag}"))))
    ElementTree.SubElement(suite, "system-out").text = _legal(f"{found.verdict} for {found.scope}")
    ElementTree.indent(root)
    return ElementTree.tostring(root, "unicode", xml_declaration=True) + "\n"


def _legal(text: str) -> str:
    """XML has no way to write these two, nor the control codes."""
    return re.sub("[\ufffe\uffff]", "\ufffd", printable(text))
