"""Puts like answers next to each other, and finds the marked answer whose mark is worth suggesting.

benchmarks/like_answers.py measures both, and chose `LIKE`.
"""

import re
from collections import Counter
from collections.abc import Collection, Hashable, Mapping
from fractions import Fraction

import numpy as np
from scipy.cluster.hierarchy import leaves_list, linkage
from scipy.sparse import csr_array
from scipy.spatial.distance import squareform

from grader.records import PartResult

# Likeness is the cosine of two answers' runs of three to five characters, which forgives spelling.
LIKE = 0.4  # The least at which a mark is suggested.
VERY_LIKE = 0.8  # The least at which unlike marks are pointed out.
RIGHT_SHARE = Fraction(4, 5)
_VOTERS = 3  # The nearest marked answers must agree,
_AS_NEAR = 0.15  # but for those that are this much further than the nearest.
_NEIGHBOURS = 50
_AT_ONCE = 2000  # Answers that are compared with each other. Time and memory grow as its square.
_TOKEN = re.compile(r"\w++|[<>=+*/^]")
_NUMBER = re.compile(r"(?<![\w.])[-−]?\.?\d++(?>[.,]\d++)*+")
_DENIAL = re.compile(r"\b(?:no|not|never|none|neither|nor|cannot|without|(?:do|does|is|ca)nt)\b|n['’]t\b")


class LikeAnswers:
    def __init__(self, texts: Mapping[str, str], partial: Collection[str] = (), like: float = LIKE) -> None:
        """`partial` has the keys whose text is not all of the answer. They are ordered, and no more."""
        plain = {key: " ".join(_TOKEN.findall(text.casefold())) for key, text in texts.items()}
        keys = sorted((key for key in texts if plain[key]), key=lambda key: (plain[key], key))
        self.order = [key for key in texts if not plain[key]]
        self._near: dict[str, list[tuple[str, float]]] = {}  # The nearest first.
        for start in range(0, len(keys), _AT_ONCE):
            some = keys[start : start + _AT_ONCE]
            likeness = _likeness([plain[key] for key in some])
            self.order += [some[at] for at in _in_order(likeness)]
            claims = [object() if key in partial else _claims(texts[key]) for key in some]
            for at, row in enumerate(likeness):
                near = [
                    each for each in np.flatnonzero(row >= like) if each != at and claims[each] == claims[at]
                ]
                near.sort(key=row.__getitem__, reverse=True)
                self._near[some[at]] = [(some[each], float(row[each])) for each in near[:_NEIGHBOURS]]

    @classmethod
    def of(cls, answers: Mapping[str, PartResult | None]) -> "LikeAnswers":
        """From one result for each key."""
        parts = {key: part for key, part in answers.items() if part and part.written}
        # The same words may be right for one variant of a question, and wrong for another.
        varies = len({part.prompt for part in parts.values()}) > 1
        texts = {key: f"{part.prompt * varies} {part.answer}" for key, part in parts.items() if part.answer}
        partial = {
            key
            for key, part in parts.items()
            if part.written and (part.written.has_figure or part.written.doubt)
        }
        return cls({key: texts.get(key, "") for key in sorted(answers)}, partial)

    def near(self, key: str) -> list[str]:
        """The answers that are like one, the likest first."""
        return [other for other, _ in self._near.get(key, ())]

    def suggest(self, key: str, marks: Mapping[str, Hashable]) -> str | None:
        """The answer whose mark to offer. None while that would have been wrong too often on this question."""
        found = self.nearest(key, marks)
        if found is None:
            return None
        trials = [marks[near[0]] == marks[each] for each in marks if (near := self.nearest(each, marks))]
        return found[0] if sum(trials) >= RIGHT_SHARE * len(trials) else None

    def nearest(self, key: str, marks: Mapping[str, Hashable]) -> tuple[str, float] | None:
        """The likest marked answer and its likeness, unless another that is about as like has another mark."""
        voters = [each for each in self._near.get(key, ()) if each[0] in marks][:_VOTERS]
        given = {marks[other] for other, likeness in voters if likeness > voters[0][1] - _AS_NEAR}
        return voters[0] if len(given) == 1 else None

    def unlike_marks(self, marks: Mapping[str, Hashable]) -> list[tuple[str, str]]:
        """Each answer with the likest that was marked otherwise, the likest pairs first."""
        pairs: dict[tuple[str, str], float] = {}
        for key, mark in marks.items():
            for other, likeness in self._near.get(key, ()):
                if likeness >= VERY_LIKE and marks.get(other, mark) != mark:
                    pairs[min(key, other), max(key, other)] = likeness
                    break
        return sorted(pairs, key=lambda pair: (-pairs[pair], pair))


def _likeness(texts: list[str]) -> np.ndarray:
    """Cosines of scikit-learn's sublinear tf-idf. Importing that would hold the first answer up for a second."""
    counts = [Counter(_runs(f" {text} ")) for text in texts]
    numbers: dict[str, int] = {}
    columns = [numbers.setdefault(run, len(numbers)) for own in counts for run in own]
    times = np.array([count for own in counts for count in own.values()])
    rarity = 1 + np.log((1 + len(texts)) / (1 + np.bincount(columns)))
    weights = ((1 + np.log(times)) * rarity[columns]).astype(np.float32)
    vectors = csr_array((weights, columns, np.cumsum([0, *map(len, counts)])))
    products = (vectors @ vectors.T).toarray()
    lengths = np.sqrt(products.diagonal())
    return np.asarray(products / np.outer(lengths, lengths))


def _runs(text: str) -> list[str]:
    return [text[start : start + size] for size in (3, 4, 5) for start in range(len(text) - size + 1)]


def _in_order(likeness: np.ndarray) -> list[int]:
    if len(likeness) < 2:
        return [0]
    return list(leaves_list(linkage(squareform(np.clip(1 - likeness, 0, 1), checks=False), "average")))


def _claims(text: str) -> object:
    """One number, or a "not", changes an answer's meaning and hardly its spelling."""
    return set(_NUMBER.findall(text)), bool(_DENIAL.search(text.casefold()))
