"""Practice in the terminal: a topic's quiz, or whatever is most useful next."""

import secrets
import time
from contextlib import ExitStack, suppress
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from grader.course.deferring import deferred_imports
from grader.course.folder import Course
from grader.errors import GraderError, did_you_mean
from grader.parts import PartPath
from grader.practice.progress import Progress, TaskState
from grader.practice.terminal import Stop, Terminal
from grader.quiz.bank import QuestionSource, topic_questions
from grader.quiz.marking import mark_answer
from grader.quiz.writing import num
from grader.records import PartResult, Result
from grader.report.wording import count

# The schedule and what exercises need are imported when they come up, so that a quiz does not wait for them.
if TYPE_CHECKING:
    from grader.practice.checker import Checker
    from grader.practice.schedule import Solve
    from grader.practice.work import OwnWork

_KEYS = "Type ? to see an answer, or quit to stop."


def chosen_questions(course: Course, entry: str) -> list[QuestionSource]:
    """The questions of `topic` or `topic/question`."""
    topic, name = PartPath.parse(entry)
    if course.handout:
        name = course.handout.assignment
        raise GraderError(
            f"A handout holds no quiz. If you were given one, read {name}-quiz.html and write your answers "
            f"in {name}-answers.txt."
        )
    course.topic(topic)
    sources = topic_questions(course, topic)
    if not sources:
        raise GraderError(f"{topic} has no quiz questions. See those that do with: grader list")
    names = [source.name for source in sources]
    if name and name not in names:
        raise GraderError(f"{topic} has no question {name}.{did_you_mean(name, names)}")
    return [source for source in sources if name in ("", source.name)]


class PracticeSession(ExitStack):
    def __init__(self, course: Course, seed: int | None = None) -> None:
        super().__init__()
        self.course = course
        self.terminal = Terminal()
        self.progress = Progress(course)
        self.results: list[PartResult] = []
        self._seed = seed
        self._is_explaining = False
        self._checker: Checker | None = None

    def quiz(self, sources: list[QuestionSource]) -> None:
        self.terminal.say(
            f"{self.course.topic(sources[0].topic).title}: {count(len(sources), 'question')}", "bold"
        )
        self.terminal.say(_KEYS, "dim")
        with suppress(Stop, KeyboardInterrupt):
            for number, source in enumerate(sources, 1):
                self._ask(source, f"Question {number} of {len(sources)}")
        self._tally()

    def show_keys(self, sources: list[QuestionSource]) -> None:
        """For authors. Nothing is recorded."""
        seed = self._seed if self._seed is not None else secrets.randbelow(200)
        for source in sources:
            variant = source.draw(seed)
            self.terminal.question(self.course, variant, f"{source.id}, seed {seed}", open_chart=False)
            self.terminal.verdict(mark_answer(variant, ""))
            for wrong in getattr(variant.question, "wrong", ()):
                if wrong.says:
                    self.terminal.markdown(f"Wrong: {num(wrong.value)} → {wrong.says}", 2)

    def practise(self, only: str | None, questions: int, *, exercises: bool) -> None:
        """Goes on until the learner stops, `questions` have been asked, or nothing is left for now."""
        from grader.practice.schedule import Ask, next_step

        if only:
            self.course.topic(only)
            self.progress.record_visit(only)
        with suppress(Stop, KeyboardInterrupt):
            while len(self.results) < questions:
                step = next_step(
                    self.course, self.progress.history(), time.time(), only=only, exercises=exercises
                )
                if isinstance(step, Ask):
                    self._teach_if_new(step.source.topic)
                    if not self.results:
                        self.terminal.say(_KEYS, "dim")
                    title = self.course.topic(step.source.topic).title
                    self._ask(step.source, f"{title}: {'review' if step.is_review else 'new question'}")
                elif step:
                    self._exercise(step)
                else:
                    self._rest(only)
                    break
        self._tally()

    def _teach_if_new(self, topic_id: str) -> None:
        if not self.progress.history().has_met(topic_id):
            self.terminal.say()
            self.terminal.lesson(self.course, topic_id)
            self._is_explaining = True

    def _ask(self, source: QuestionSource, heading: str) -> None:
        with deferred_imports():
            variant = source.draw(secrets.randbits(64) if self._seed is None else self._seed)
        if self._is_explaining and self.terminal.is_person:  # Or a long question would scroll it away.
            self.terminal.listen("Enter for the next question > ")
        self.terminal.question(self.course, variant, heading)
        result = self.terminal.answer(variant)
        self.progress.record_answer(result)
        self.results.append(result)
        self.terminal.verdict(result)
        self._is_explaining = result.status != "passed"

    def _exercise(self, step: "Solve") -> None:
        from grader.practice.checker import Checker
        from grader.practice.hints import give_hints, mending
        from grader.practice.schedule import PUT_OFF_SECONDS
        from grader.practice.self_marking import self_marked_parts
        from grader.report.terminal import show_result

        say, key = self.terminal.say, (step.topic, step.task.name)
        self._is_explaining = False
        work = self._work(step.topic)
        if self._checker is None or self._checker.assignment.topics != work.topics:
            self.close()
            self._checker = self.enter_context(Checker(self.course, work.topics))
        say()
        topic = self.course.topic(step.topic)
        tasks, doc = topic.checked_tasks, step.task.doc
        say(f"{topic.title}: task {tasks.index(step.task) + 1} of {len(tasks)}", "bold cyan")
        verb = "Answer" if topic.is_notebook else "Write"
        say(f"{verb} {step.task.name} in {_short(work.folder / work.names[0])}, and save it.")
        self.terminal.markdown(doc if topic.is_notebook else doc.partition("\n\n")[0], 2)
        while self.progress.history().tasks.get(key, TaskState()).is_to_do:
            say()
            typed = self.terminal.listen("Enter to check it, or type hint, skip or quit > ").casefold()
            if typed in ("s", "skip"):
                self.progress.put_off(key, time.time() + PUT_OFF_SECONDS)
                say(f"{step.task.name} will be back tomorrow.")
                return
            if typed in ("h", "hint", "?"):
                give_hints(
                    self.terminal,
                    step.task,
                    self.progress.take_hint(key),
                    partial(mending, self._checker, work),
                )
            elif typed == "q":
                raise Stop
            elif typed in ("", "c", "check"):
                # A handout has a script and a notebook, and the one that was saved last counts.
                work = self._work(step.topic)
                result = self._checker.submit(files := work.read()).result()
                result = self._checker.explained(files, result, step.task.name)
                show_result(self.terminal.console, _narrowed(result, step.task.name))
                self.progress.record_check(result, work.folder)
            else:
                say("Write your code in the file, with an editor. Here, Enter has it checked.", "yellow")
        if step.task == tasks[-1] and self_marked_parts(self.course, step.topic):
            say(f"Write the remaining answers, and mark them with: grader check {step.topic} --mark", "bold")

    def _work(self, topic_id: str) -> "OwnWork":
        """The topic's file in this folder, or where it was last seen, or else a new one."""
        from grader.practice.work import OwnWork, start_work, work_in

        if work := work_in(self.course, Path.cwd(), topic_id):
            return work
        path = self.progress.history().files.get(topic_id)
        if path is None or not path.is_file():
            path, _ = start_work(self.course, topic_id, Path.cwd())
            self.progress.record_visit(topic_id, path)
            self.terminal.say()
            self.terminal.lesson(self.course, topic_id)
            self.terminal.say(f"Wrote {path.name}.")
        return OwnWork(path.parent, [path.name], [topic_id], self.course)

    def _rest(self, only: str | None) -> None:
        from grader.practice.overview import nothing_due

        self.terminal.say()
        self.terminal.say(nothing_due(self.course, self.progress.history(), time.time(), only), "bold")
        self.terminal.say("Go on with any topic by: grader practice TOPIC")

    def _tally(self) -> None:
        if self.results:
            missed = sum(result.status != "passed" for result in self.results)
            self.terminal.say()
            self.terminal.say(
                f"{len(self.results) - missed} of {count(len(self.results), 'question')} right.", "bold"
            )
            if missed:
                self.terminal.say("What you missed comes back in ten minutes, in: grader practice")


def _narrowed(result: Result, name: str) -> Result:
    """The result for one task alone."""
    task = next((task for task in result.tasks if task.name == name), None)
    if task is None or result.score is None:
        return result
    return replace(result, parts=[task], score=task.score, max_score=task.max_score)


def _short(path: Path) -> str:
    return path.name if path.parent == Path.cwd() else str(path)
