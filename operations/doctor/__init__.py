"""Tries each configured part, and names the fix for what fails. See docs/operators/monitoring.md."""

from dataclasses import dataclass


@dataclass(frozen=True)
class Diagnosis:
    part: str
    text: str
    fix: str = ""  # Only a fault has one.

    def __str__(self) -> str:
        line = f"{'FAULT' if self.fix else 'ok':5}  {self.part}: {self.text}"
        return (f"{line}\nFix: {self.fix}" if self.fix else line).replace("\n", "\n       ")
