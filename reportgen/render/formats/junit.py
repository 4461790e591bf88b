"""junit.xml: one test case for each judged requirement, and the box as the suite's output."""

from collections import Counter
from xml.etree import ElementTree

from reportgen.render.formats.blocks import printable
from reportgen.render.formats.source import Files, Source


def write(source: Source) -> Files:
    report = source.document.report
    # As the exit code has it: a release must be shown to meet its gates.
    tags = {
        "not_met": "failure",
        "inconclusive": "failure" if report.settings.report == "release" else "skipped",
    }
    advisory_tags = dict.fromkeys(tags, "skipped")
    title = source.words("junit", "suite")
    suites = ElementTree.Element("testsuites", name=title)
    suite = ElementTree.SubElement(suites, "testsuite", name=title)
    names: set[str] = set()
    tally: Counter[str] = Counter()
    # In the config's order, not the report's, so that a name does not depend on the outcomes.
    for requirement in report.results.requirements:
        name = _unused(source.words("junit", "name", requirement), names)
        names.add(name)
        case = ElementTree.SubElement(suite, "testcase", classname=printable(requirement.model), name=name)
        case.set("time", "0")
        body = source.words("junit", "body", requirement)
        if tag := (advisory_tags if requirement.advisory else tags).get(requirement.outcome):
            # Jenkins shows the message, and GitLab the body.
            result = ElementTree.SubElement(case, tag, message=source.words("junit", "message", requirement))
            result.text = body
            if tag == "failure":
                result.set("type", requirement.outcome)
            tally[tag] += 1
        else:
            ElementTree.SubElement(case, "system-out").text = body
    box = source.words("junit", "box")
    if report.settings.review.fail or report.results.box_fails:
        names.add(name := source.words("junit", "review"))
        case = ElementTree.SubElement(suite, "testcase", classname="review", name=name, time="0")
        if report.results.box_fails:
            message = source.words("junit", "box_title")
            ElementTree.SubElement(case, "failure", message=message, type=report.tone).text = box
            tally["failure"] += 1
    ElementTree.SubElement(suite, "system-out").text = box
    totals = {"tests": len(names), "failures": tally["failure"], "errors": 0, "skipped": tally["skipped"]}
    for element in (suites, suite):
        element.attrib.update({name: str(total) for name, total in totals.items()}, time="0")
    if not names:
        source.warnings.append("junit.xml holds no tests, because the config has no `require`.")
    ElementTree.indent(suites)
    return {"junit.xml": ElementTree.tostring(suites, encoding="utf-8", xml_declaration=True) + b"\n"}


def _unused(name: str, taken: set[str]) -> str:
    """GitLab keeps only the first of equal names."""
    unique, copies = name, 1
    while unique in taken:
        copies += 1
        unique = f"{name} ({copies})"
    return unique
