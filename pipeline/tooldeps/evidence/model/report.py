"""What asking a model will cost, and what came of it."""

from collections import Counter
from dataclasses import dataclass, field
from typing import Any, NamedTuple

from tooldeps.clients.chat_model import Usage
from tooldeps.support.counting import counted

_MOST_TOLD = 10


class CostEstimate(NamedTuple):
    """Of every call that is still to be made, whatever the cap, and with no retry."""

    questions: int
    calls: int
    tokens_in: int
    tokens_out: int
    dollars: float | None  # None where the price is not known

    def line(self, model: str, cap: int | None) -> str:
        text = (
            f"Asking {model} about {counted(self.questions, 'input')} "
            f"takes {counted(self.calls, 'call')}: "
            f"about {self.tokens_in:,} tokens in and {self.tokens_out:,} out"
        )
        if self.dollars is not None:
            text += f", or ${max(self.dollars, 0.01):,.2f} at list price"
        capped = cap is not None and cap < self.calls
        return f"{text}. This build stops after {cap:,} (--max-calls)." if capped else f"{text}."

    def to_dict(self) -> dict[str, Any]:
        return {
            "questions": self.questions,
            "calls": self.calls,
            "promptTokens": self.tokens_in,
            "completionTokens": self.tokens_out,
            "dollars": None if self.dollars is None else round(self.dollars, 4),
        }


@dataclass(slots=True)
class ModelReport:
    """What became of the questions of one build."""

    model: str | None
    usage: Usage
    replayed: int = 0
    cached: int = 0
    asked: int = 0
    picked: int = 0
    rejected: int = 0
    open: int = 0  # inputs with no answer
    refused: list[str] = field(default_factory=list)
    estimate: CostEstimate | None = None
    skipped: list[tuple[str, str, str]] = field(default_factory=list)  # tool, input, cause

    @property
    def questions(self) -> int:
        return self.replayed + self.cached + self.asked + self.open

    def refuse(self, fault: str) -> None:
        if fault not in self.refused:
            self.refused.append(fault)

    @property
    def warnings(self) -> list[str]:
        refused = [f"refused {each}" for each in self.refused[:_MOST_TOLD]]
        if untold := len(self.refused) - len(refused):
            refused.append(f"refused {untold:,} more, which --json lists")
        if not self.skipped:
            return refused
        tool, name, _ = min(self.skipped)
        causes = Counter(cause for _, _, cause in self.skipped).most_common(2)
        return [
            *refused,
            f"skipped {len(self.skipped)} of {self.questions} questions for the model, "
            f"such as {tool} [{name}]: {'; '.join(cause for cause, _ in causes)}",
        ]

    def summary(self) -> str:
        text = (
            f"Model: {self.questions:,} inputs ({self.asked:,} answered, {self.cached:,} cached, "
            f"{self.replayed:,} replayed, {self.open:,} open), {self.picked:,} picks, "
            f"{self.rejected:,} rejections, {len(self.refused):,} refused"
        )
        usage = self.usage
        tokens = f"{usage.prompt_tokens:,} tokens in, {usage.completion_tokens:,} out"
        return f"{text}; {usage.calls:,} calls, {tokens}" if self.model else text

    def to_dict(self) -> dict[str, Any]:
        return {
            "model": self.model,
            "questions": self.questions,
            "answered": self.asked,
            "cached": self.cached,
            "replayed": self.replayed,
            "open": self.open,
            "refused": self.refused,
            "picks": self.picked,
            "rejections": self.rejected,
            "estimate": self.estimate and self.estimate.to_dict(),
            "calls": self.usage.calls,
            "promptTokens": self.usage.prompt_tokens,
            "completionTokens": self.usage.completion_tokens,
            "skipped": [
                {"tool": tool, "input": name, "reason": cause}
                for tool, name, cause in sorted(self.skipped)
            ],
        }
