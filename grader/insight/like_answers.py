"""Puts like answers next to each other, and finds the marked answer that is nearest to an unmarked one."""

from collections.abc import Hashable, Iterable, Mapping

from grader.records import PartResult


def texts_of(parts: Iterable[PartResult]) -> dict[str, str]:
    """By key. Text says nothing of a figure, or of an answer that may be elsewhere."""
    return {
        part.written.key: "" if part.written.has_figure or part.written.doubt else part.answer
        for part in parts
        if part.written
    }


class LikeAnswers:
    def __init__(self, texts: Mapping[str, str]) -> None:
        self._words = {key: text.casefold().split() for key, text in texts.items()}
        self.order = sorted(texts, key=self._words.__getitem__)

    def suggest(self, key: str, marks: Mapping[str, Hashable]) -> str | None:
        words = self._words.get(key)
        return next(
            (other for other in marks if words and other != key and self._words.get(other) == words), None
        )

    def unlike_marks(self, marks: Mapping[str, Hashable]) -> list[tuple[str, str]]:
        pairs = ((key, self.suggest(key, marks)) for key in marks)
        return [(key, other) for key, other in pairs if other and marks[key] != marks[other]]
