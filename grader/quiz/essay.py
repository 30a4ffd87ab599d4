"""A question that is answered in the student's own words, and that a person marks."""

from grader.charts import Chart
from grader.files import printable
from grader.quiz.answer_file import ESSAY_INSTRUCTION
from grader.quiz.base import Mark, Question, Unclear, tidy

ESSAY_LIMIT = 5000  # Characters, of the site's form and of a result.


class Essay(Question):
    """Free text. `answer` is the model answer, for markers and for learners to compare theirs with."""

    instruction = ESSAY_INSTRUCTION

    def __init__(
        self, prompt: str, *, answer: str, explanation: str = "", chart: Chart | None = None
    ) -> None:
        self.answer = tidy(answer)
        if not self.answer:
            raise ValueError("an essay needs a model answer")
        super().__init__(prompt, self.answer, chart)
        self.explanation = tidy(explanation)

    @property
    def key(self) -> str:
        return self.answer

    def read(self, typed: str) -> str:
        lines = printable("\n".join(typed.splitlines()), len(typed)).split("\n")
        return "\n".join(line.rstrip() for line in lines).strip()

    def mark(self, typed: str) -> Mark:
        raise Unclear("A person marks this answer.")
