"""The outcome of checking a call."""

from collections.abc import Mapping
from dataclasses import dataclass, field, replace
from typing import Any, Literal

from tooldeps.schemas.paths import Location, spell
from tooldeps.support.quoting import visible

Origin = Literal["user", "result", "schema", "nowhere"]
Severity = Literal["warn", "block"]
Code = Literal[
    "unknown-tool",
    "invalid",
    "missing",
    "ungrounded",
    "not-an-id",
    "unknown-input",
    "out-of-order",
    "unconfirmed",
    "wrong-entity",
    "doubtful",
    "unlisted",
]

MOST_TOLD = 10


@dataclass(frozen=True, slots=True)
class Finding:
    code: Code
    severity: Severity
    input: str  # such as `ids[2]`; empty where it is about the whole call
    message: str
    call_first: tuple[str, ...] = ()  # in call order; empty where only the user can help
    arguments: Mapping[str, Any] = field(default_factory=dict, hash=False)  # at hand for the first
    suggestion: str = ""  # a real value that differs by a slip


@dataclass(frozen=True, slots=True)
class Sourced:
    """One id in the arguments, and where it came from."""

    input: str
    value: Any
    origin: Origin
    tool: str = ""  # the tool whose result held it, if known


@dataclass(frozen=True, slots=True)
class Verdict:
    tool: str
    findings: tuple[Finding, ...] = ()
    values: tuple[Sourced, ...] = ()
    warnings: tuple[str, ...] = ()  # what could not be checked

    @property
    def status(self) -> Literal["ok", "warn", "block"]:
        if any(finding.severity == "block" for finding in self.findings):
            return "block"
        return "warn" if self.findings else "ok"

    @property
    def allowed(self) -> bool:
        return self.status != "block"

    @property
    def needs_confirming(self) -> bool:
        """Whether the call is blocked only by values that the user may well have typed."""
        return {each.code for each in self.findings if each.severity == "block"} == {"unconfirmed"}

    @property
    def message(self) -> str:
        """Words for the model, fit to be sent back as the result of the call."""
        opening = {
            "ok": f"The call to {self.tool} is fine.",
            "warn": f"Warning: the call to {self.tool} may be wrong.",
            "block": f"Blocked: {self.tool} was not called.",
        }
        gravest = sorted(self.findings, key=lambda finding: finding.severity != "block")
        lines = [f"- {finding.message}" for finding in gravest[:MOST_TOLD]]
        if untold := len(gravest) - len(lines):
            lines.append(f"- And {untold} more.")
        return "\n".join(map(visible, [opening[self.status], *lines]))

    def including(self, inner: "Verdict", at: Location) -> "Verdict":
        """With the verdict on a call that this one carries, whose arguments are `at`."""

        def outer(name: str) -> str:
            return f"{spell(at)}.{name}".rstrip(".")

        return Verdict(
            self.tool,
            (*self.findings, *(replace(each, input=outer(each.input)) for each in inner.findings)),
            (*self.values, *(replace(each, input=outer(each.input)) for each in inner.values)),
            tuple(dict.fromkeys((*self.warnings, *inner.warnings))),
        )

    def to_dict(self) -> dict[str, Any]:
        return {
            "tool": self.tool,
            "status": self.status,
            "allowed": self.allowed,
            "needsConfirming": self.needs_confirming,
            "message": self.message,
            "findings": [
                {
                    "code": finding.code,
                    "severity": finding.severity,
                    "input": finding.input,
                    "message": finding.message,
                    "callFirst": list(finding.call_first),
                    "arguments": dict(finding.arguments),
                    "suggestion": finding.suggestion,
                }
                for finding in self.findings
            ],
            "values": [
                {"input": each.input, "value": each.value, "origin": each.origin, "tool": each.tool}
                for each in self.values
            ],
            "warnings": list(self.warnings),
        }
