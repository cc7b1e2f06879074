"""An audit's checks as PREMIS 3 XML: objects, then a fixity event for each check, then agents."""

import os
import re
import uuid
from collections.abc import Iterator
from itertools import groupby
from typing import BinaryIO
from urllib.parse import quote
from xml.etree.ElementTree import Element, SubElement, indent, tostring

from f2seal.archive.log import LoggedCheck
from f2seal.archive.report import AuditReport
from f2seal.verdict import Verdict

_HEAD = b"""<?xml version="1.0" encoding="UTF-8"?>
<premis xmlns="http://www.loc.gov/premis/v3" version="3.0"
  xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
  xsi:schemaLocation="http://www.loc.gov/premis/v3 https://www.loc.gov/standards/premis/premis.xsd">
"""
_NOT_XML = re.compile("[\x00-\x1f\x7f-\x9f\ud800-\udfff\ufffe\uffff]")
_OUTCOMES: dict[str, str] = {
    Verdict.VERIFIED: "success",
    Verdict.PARTIAL: "warning",
    Verdict.UNPROVEN: "warning",
}


def write_premis(report: AuditReport, file: BinaryIO) -> None:
    """An event keeps its UUID in every export, so a repository can take one in twice."""
    file.write(_HEAD)
    for element in _elements(report):
        indent(element)
        file.write(tostring(element, encoding="unicode").encode() + b"\n")
    file.write(b"</premis>\n")


def _elements(report: AuditReport) -> Iterator[Element]:
    log_id = uuid.UUID(bytes=report.log_id, version=4)
    software = {run.id: run.software for run in report.runs}
    archive = Element("object", {"xsi:type": "representation"})
    _identify(archive, "object", "UUID", str(log_id))
    yield archive
    for path, checks in groupby(report.checks(), lambda check: check.path):
        *_, latest = checks
        yield _object(path, latest)
    for check in report.checks():
        yield _event(check, uuid.uuid5(log_id, str(check.id)), software[check.run])
    for version in sorted(set(software.values())):
        agent = Element("agent")
        _identify(agent, "agent", "local", f"f2seal-{version}")
        _add(agent, agentName="f2seal", agentType="software", agentVersion=version)
        yield agent


def _object(path: str, latest: LoggedCheck) -> Element:
    found, element = latest.found, Element("object", {"xsi:type": "file"})
    _identify(element, "object", "local", quote(os.fsencode(path)))
    traits = SubElement(element, "objectCharacteristics")
    if found.sha256:
        fixity = SubElement(traits, "fixity")
        _add(fixity, messageDigestAlgorithm="SHA-256", messageDigest=found.sha256)
    _add(traits, size=found.size)
    _add(SubElement(SubElement(traits, "format"), "formatDesignation"), formatName="unknown")
    _add(element, originalName=path)
    return element


def _event(check: LoggedCheck, id: uuid.UUID, version: str) -> Element:
    found, event = check.found, Element("event")
    _identify(event, "event", "UUID", str(id))
    _add(event, eventType="fixity check", eventDateTime=found.at)
    method = "Signed SHA-256 of each second of audio" if found.seals else "No valid seal"
    _add(SubElement(event, "eventDetailInformation"), eventDetail=method)
    outcome = SubElement(event, "eventOutcomeInformation")
    alarming = any(difference.alarming for difference in check.differences)
    result = _OUTCOMES.get(found.verdict, "fail")
    _add(outcome, eventOutcome="warning" if alarming and result == "success" else result)
    notes = {
        "verdict": found.verdict,
        "differences": " ".join(check.differences),
        "moved from": check.moved_from,
        "problems": found.problems,
        "message": found.message,
        "edits": found.edits,
        "signer's fingerprint": found.fingerprint,
        "seals": found.seals,
        "audio-only MD5": found.md5,
    }
    for name, note in notes.items():
        if note:
            detail = SubElement(outcome, "eventOutcomeDetail")
            _add(detail, eventOutcomeDetailNote=f"{name}: {note}")
    _identify(event, "linkingAgent", "local", f"f2seal-{version}")
    _identify(event, "linkingObject", "local", quote(os.fsencode(check.path)))
    return event


def _identify(parent: Element, entity: str, kind: str, value: str) -> None:
    name = f"{entity}Identifier"
    _add(SubElement(parent, name), **{f"{name}Type": kind, f"{name}Value": value})


def _add(parent: Element, **children: object) -> None:
    for name, value in children.items():
        if value is not None:
            text = _NOT_XML.sub(lambda char: char[0].encode("unicode_escape").decode(), str(value))
            SubElement(parent, name).text = text
