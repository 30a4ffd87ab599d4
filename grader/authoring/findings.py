"""What `grader verify` is asked, and what it finds."""

from typing import Literal

from msgspec import Struct

from grader.quiz.tricks import Try


class VerifyRequest(Struct, frozen=True):
    course: str
    topic: str
    seeds: int
    mutate: bool
    scratch: str


class Finding(Struct, frozen=True):
    # A `problem` can give a wrong grade or wrong feedback, and fails the run.
    kind: Literal["problem", "advice", "survivor"]
    text: str


class Verdict(Struct):
    topic: str
    findings: list[Finding] = []
    mutants: int = 0
    tries: list[Try] = []  # Tricks are judged over all the topics together.

    def count(self, kind: str) -> int:
        return sum(finding.kind == kind for finding in self.findings)
