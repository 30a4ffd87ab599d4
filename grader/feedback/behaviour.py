"""Digests that are equal for wrong answers which fail in the same way. The class page groups by them."""

import re
from hashlib import blake2b
from typing import Any

import numpy as np

from grader.feedback.finding import failures_in
from grader.judge.compare import numbers_of
from grader.judge.formatting import as_answer
from grader.judge.suite import TrialOutcomes
from grader.records import Place

DIGITS = 6


def of_answers(by_trial: TrialOutcomes) -> str:
    """The same for solutions that give the same wrong values, or raise the same errors."""
    parts = []
    for trial, outcome in failures_in(by_trial):
        if "behaviour" not in outcome.remembered:
            answers = [_gist(call.value()) for call in outcome.calls[-2:]]
            error = outcome.raised and _without_addresses(f"{outcome.raised.kind} {outcome.raised.text}")
            problem = error or (outcome.problem if outcome.stopped or outcome.is_unusable else "")
            outcome.remembered["behaviour"] = _digest(f"{trial.case.id} {problem} {answers}")
        parts.append(outcome.remembered["behaviour"])
    return _digest(" ".join(parts))


def of_error(text: str, place: Place | None) -> str:
    """For code that never got as far as an answer. Where Python does not say what is invalid, the line does."""
    line = "".join(place.code.split()) if place and "invalid syntax" in text else ""
    return _digest(re.sub(r"line \d+", "", _without_addresses(text)) + line)


def _gist(value: Any) -> str:
    """A list and an array of the same numbers are alike, and so are 0 and what rounding errors leave of it."""
    if isinstance(value, tuple) and len(value) <= DIGITS:
        return f"[{', '.join(map(_gist, value))}]"
    numbers = numbers_of(value)
    if numbers is None or numbers.dtype.kind not in "iuf":
        return as_answer(value)
    shown = numbers.ravel()[:200].astype(float)
    shown = np.where(np.abs(shown) < 1e-10, 0, shown)
    text = ", ".join(f"{number:.{DIGITS}g}" for number in shown.tolist())
    return text if not numbers.ndim else f"[{text}]" if numbers.ndim == 1 else f"{numbers.shape} {text}"


def _without_addresses(text: str) -> str:
    return re.sub(r"0x[0-9a-f]+", "", text)


def _digest(text: str) -> str:
    return blake2b(text.encode(errors="replace"), digest_size=6).hexdigest()
