"""Lets a class share what the handout's slow statements work out.

One child runs the blank handout, and records the circumstances and the results of each given passage. A fork
server loads them. A student's child takes the results only where it meets the passage in the same circumstances.
"""

import math
import os
import pickle
import random
import time
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import dataclass, field
from io import BytesIO
from itertools import combinations
from pathlib import Path
from typing import Any

import numpy as np

from grader.sandbox.child import circumstances
from grader.sandbox.child.file_access import FILES, MAX_MISSED, last_name
from grader.sandbox.child.holdings import holdings
from grader.sandbox.child.skipping import UNSET
from grader.sandbox.protocol.messages import SHARED_FILE, Passage, Step

LEAST_SECONDS = 0.03  # What is quicker is run by each child.
TIMES_THE_COMPARING = 3  # So is what takes less than this many times as long as comparing its circumstances.
MAX_BYTES = 2 << 30  # Of all results together.
_NANS = (np.nan, math.nan)
_NAN_NUMBERS = {id(nan): number for number, nan in enumerate(_NANS)}


@dataclass
class Recording:
    values: bytes | None
    settings: str
    random_state: bytes | None
    files: dict[str, bytes]
    # Another file could make a difference if it has a name that was asked for, or if a folder was listed.
    missed: set[str] = field(default_factory=set)
    lists_files: bool = False
    random_state_after: Any = None  # None if it neither drew nor seeded, so that any state will do.
    results: dict[str, Any] = field(default_factory=dict)
    # Names whose values cannot be copied, such as an open file.
    lost: list[str] = field(default_factory=list)

    @classmethod
    def start(cls, passage: Passage, namespace: dict[str, Any], folder: str) -> "Recording":
        return cls(
            circumstances.digest_of_values(namespace, passage.reads),
            circumstances.settings(Path(folder)),
            circumstances.digest(circumstances.random_state()),
            circumstances.files_in(Path(folder)),
        )

    def holds_for(self, other: "Recording") -> bool:
        others = other.files.keys() - self.files.keys()
        return (
            (self.values, self.settings) == (other.values, other.settings)
            and (self.random_state_after is None or self.random_state == other.random_state)
            and self.files.items() <= other.files.items()
            and not any(
                self.lists_files or each.endswith(".py") or last_name(each) in self.missed for each in others
            )
        )


RECORDINGS: dict[int, Recording] = {}  # By passage. A fork server loads them, and its children inherit them.


def load(path: str) -> None:
    """Only the course's own code has run in the process that wrote the file."""
    with Path(path).open("rb") as file:
        while file.peek():
            number, recording = pickle.load(file)
            recording.results = _Loader(file).load()
            RECORDINGS[number] = recording


class _Dumper(pickle.Pickler):
    """Pickle makes a new float of each `np.nan`, and `set`, `in` and `is` would tell them apart."""

    def persistent_id(self, value: object) -> int | None:
        return None if type(value) is not float else _NAN_NUMBERS.get(id(value))


class _Loader(pickle.Unpickler):
    def persistent_load(self, number: int) -> float:
        return _NANS[number]


class Sharer:
    """In a student's child."""

    def __init__(self, namespace: dict[str, Any], folder: str) -> None:
        self._namespace, self._folder = namespace, folder
        self._until = 0  # The end of the passage whose results were taken.

    def has_done(self, index: int, step: Step) -> bool:
        """Imports and definitions still run, since each child needs its own."""
        if step.passage and (recording := RECORDINGS.pop(step.passage.number, None)):
            with suppress(Exception):  # The student's code may have broken what is compared.
                if recording.holds_for(Recording.start(step.passage, self._namespace, self._folder)):
                    self._take(recording)
                    self._until = index + step.passage.count
        return index < self._until and not step.is_quick

    def after(self, index: int) -> None:
        pass

    def _take(self, recording: Recording) -> None:
        self._namespace.update(recording.results | dict.fromkeys(recording.lost, UNSET))
        if recording.random_state_after is not None:
            random.setstate(recording.random_state_after[0])
            np.random.set_state(recording.random_state_after[1])


class Recorder(Sharer):
    """In the child that runs the handout."""

    def __init__(self, namespace: dict[str, Any], folder: str, plots: Callable[[], object]) -> None:
        super().__init__(namespace, folder)
        self._plots = plots
        self._pickles: list[bytes] = []
        self._lost: dict[int, list[str]] = {}
        self._watches = ExitStack()

    def has_done(self, index: int, step: Step) -> bool:
        if step.passage:
            started = time.process_time()
            self._passage, self._until = step.passage, index + step.passage.count
            self._recording = Recording.start(step.passage, self._namespace, self._folder)
            self._comparing_seconds = time.process_time() - started
            self._before, self._traces = dict(self._namespace), self._other_traces()
            self._listers = self._watch(os, "listdir", "scandir")
            self._seeders = self._watch(np.random, "seed", "set_state") + self._watch(
                random, "seed", "setstate"
            )
            FILES.missed.clear()
            self._started = time.process_time()
        return False

    def after(self, index: int) -> None:
        if index + 1 == self._until:
            seconds = time.process_time() - self._started
            self._watches.close()
            if seconds > max(LEAST_SECONDS, TIMES_THE_COMPARING * self._comparing_seconds):
                with suppress(Exception):  # It is then not shared.
                    self._record(self._passage, self._recording)
            self._before = {}

    def save(self) -> dict[int, list[str]]:
        """Writes the recordings to the scratch folder. Returns the names that each cannot give."""
        with Path(os.environ["HOME"], SHARED_FILE).open("wb") as file:
            file.writelines(self._pickles)
        return self._lost

    def _record(self, passage: Passage, recording: Recording) -> None:
        """Only if binding its names, and moving the random generators on, is all that the passage did."""
        recording.missed = set(FILES.missed)
        recording.lists_files = len(FILES.missed) >= MAX_MISSED or any(each.called for each in self._listers)
        state = circumstances.random_state()
        if circumstances.digest(state) != recording.random_state or any(
            each.called for each in self._seeders
        ):
            recording.random_state_after = state
        now = self._namespace
        changed = {
            name for name in now | self._before if now.get(name, now) is not self._before.get(name, now)
        }
        if (
            recording.values is None
            or recording.values != circumstances.digest_of_values(self._before, passage.reads)
            or recording.settings != circumstances.settings(Path(self._folder))
            or self._traces != self._other_traces()
            or not changed <= {*passage.binds, *passage.defines, "__builtins__", "__warningregistry__"}
            or not changed.issuperset(passage.binds)
            or not now.keys() >= set(passage.binds)
            or circumstances.digest_of_values(now, passage.defines) is None
        ):
            return
        given = holdings(circumstances.values_reached(self._before, passage.reads))
        made = {name: holdings(now[name]) for name in passage.binds}
        # A copy would not follow the changes that are later made to what it shares with another.
        if any(each.objects & given.objects or each.shares_memory_with(given) for each in made.values()):
            return
        if any(one.shares_memory_with(other) for one, other in combinations(made.values(), 2)):
            return
        recording.lost = [name for name in made if not made[name].can_be_copied]
        _Dumper(file := BytesIO(), 5).dump({name: now[name] for name in made if made[name].can_be_copied})
        results = file.getvalue()
        has_room = len(results) + sum(map(len, self._pickles)) <= MAX_BYTES
        if has_room and os.fsencode(os.environ["HOME"]) not in results:  # Each child has its own folder.
            self._pickles += [pickle.dumps((passage.number, recording)), results]
            self._lost[passage.number] = recording.lost

    def _watch(self, module: object, *names: str) -> list[Any]:
        from unittest.mock import patch

        patches = (patch.object(module, name, wraps=getattr(module, name)) for name in names)
        return [*map(self._watches.enter_context, patches)]

    def _other_traces(self) -> object:
        written = {path: path.lstat().st_mtime_ns for path in Path(os.environ["HOME"]).rglob("*")}
        return written, circumstances.looks(), circumstances.digest(self._plots())
