"""Which of a cluster's workers may grade. Each is checked when it joins, and its lease is then renewed."""

import threading
from collections.abc import Callable
from contextlib import suppress
from time import monotonic
from typing import TYPE_CHECKING, Any
from uuid import uuid4

from grader.cluster import on_worker
from grader.cluster.connection import is_private
from grader.engine.conditions import library_versions
from grader.errors import GraderError

if TYPE_CHECKING:
    from distributed import Client

LOOK_SECONDS = 0.5
RENEW_SECONDS = 5.0
TRIES_TO_REACH = 3
CLOSING_SECONDS = 10.0
LOST_SCHEDULER = "The connection to the scheduler was lost. Run the same command to carry on from here."


class Workers:
    """A thread attends to each worker, so that one slow or silent machine holds up no other."""

    def __init__(
        self, client: "Client", bundle: bytes, modules: list[str], tell: Callable[[str], None]
    ) -> None:
        self.run = uuid4().hex
        self._client, self._bundle, self._modules, self._tell = client, bundle, modules, tell
        self._versions = library_versions(modules).split(", ")
        self._lock = threading.Lock()
        self._present: set[str] | None = None  # Until the scheduler has first answered.
        self._judges: dict[str, int] = {}  # By worker, like the next two.
        self._refusals: dict[str, str] = {}
        self._threads: dict[str, threading.Thread] = {}
        self._untold: list[str] = []
        self._has_admitted = self._is_waiting = self._is_lost = False
        self._ending = threading.Event()
        threading.Thread(target=self._watch, daemon=True).start()

    def ready(self) -> dict[str, int]:
        """The number of judges of each worker that may grade now. Raises when waiting is of no use."""
        if self._client.status != "running":
            self._is_lost = True
        if self._is_lost:
            raise GraderError(LOST_SCHEDULER)
        with self._lock:
            present = self._present or set()
            is_idle = self._present is not None and present <= self._refusals.keys()
            if is_idle and present and not self._has_admitted:
                reasons = {self._refusals[worker]: worker for worker in sorted(present)}
                listed = "".join(f"\n  {worker}: {reason}" for reason, worker in reasons.items())
                raise GraderError(f"No worker of the cluster can grade this assignment.{listed}")
            ready = {worker: judges for worker, judges in self._judges.items() if worker in present}
            news = []
            if self._has_admitted:  # Before that, a refusal may yet become part of the error above.
                news, self._untold = self._untold, []
        if is_idle and not self._is_waiting:
            news.append("Waiting for a worker to join the cluster.")
        self._is_waiting = is_idle
        for line in news:
            self._tell(line)
        return ready

    def dismiss(self) -> None:
        """Clears the run from every worker. One that does not answer does so itself, when its lease ends."""
        with self._lock:
            self._ending.set()
        deadline = monotonic() + (0 if self._is_lost else CLOSING_SECONDS)
        for worker in self._threads.keys() & (self._present or ()):
            self._threads[worker].join(max(deadline - monotonic(), 0))
        for line in self._untold if self._has_admitted else ():
            self._tell(line)

    def _watch(self) -> None:
        while True:
            try:
                present = set(self._client.nthreads())
            except Exception:
                self._is_lost = True
                return
            with self._lock:
                if self._ending.is_set():
                    return
                self._present = present
                # Another worker may come to listen at the address of one that has left.
                self._refusals = {worker: why for worker, why in self._refusals.items() if worker in present}
                self._threads = {worker: own for worker, own in self._threads.items() if own.is_alive()}
                for worker in present - self._threads.keys() - self._refusals.keys():
                    self._threads[worker] = threading.Thread(target=self._attend, args=(worker,), daemon=True)
                    self._threads[worker].start()
            self._ending.wait(LOOK_SECONDS)

    def _attend(self, worker: str) -> None:
        refusal = ""
        try:
            judges = self._admit(worker)
            with self._lock:
                self._judges[worker], self._has_admitted = judges, True
            while not self._ending.wait(RENEW_SECONDS) and self._call(worker, on_worker.renew, self.run):
                pass
            self._call(worker, on_worker.close_run, self.run)
        except _Unreachable:
            pass  # If it is still there, it is vetted afresh.
        except GraderError as error:
            refusal = str(error)
        with self._lock:
            self._judges.pop(worker, None)
            if refusal:
                self._refusals[worker] = refusal
                self._untold.append(f"Refused the worker at {worker}. {refusal}")

    def _admit(self, worker: str) -> int:
        """The course and its secret go only to a worker that has passed the first two tests."""
        if not is_private(worker):
            raise GraderError("Its connection is not encrypted. Start the cluster with TLS.")
        theirs = self._versions_of(worker)
        if theirs != self._versions:
            odd = ", ".join(entry for entry in theirs if entry not in self._versions)
            wanted = ", ".join(entry for entry in self._versions if entry not in theirs)
            raise GraderError(
                f"It has {odd}, but this machine has {wanted}. Install the same versions on both."
            )
        answer: int | str = self._call(worker, on_worker.open_run, self.run, self._bundle)
        if isinstance(answer, str):
            raise GraderError(answer)
        return answer

    def _versions_of(self, worker: str) -> list[str]:
        for _ in range(TRIES_TO_REACH):
            with suppress(_Unreachable):
                return str(self._call(worker, on_worker.versions, self._modules)).split(", ")
            if self._ending.wait(LOOK_SECONDS) or worker not in (self._present or ()):
                raise _Unreachable
        raise GraderError("The scheduler cannot reach it. Let its port through the firewall.")

    def _call(self, worker: str, function: Callable[..., Any], *arguments: object) -> Any:
        try:
            answer = self._client.run(function, *arguments, workers=[worker], on_error="return")[worker]
        except Exception:  # The scheduler's own troubles are for `_watch` to find.
            raise _Unreachable from None
        if isinstance(answer, OSError):
            raise _Unreachable
        if isinstance(answer, Exception):
            raise GraderError(f"{type(answer).__name__}: {answer}. Is the same grader installed there?")
        return answer


class _Unreachable(Exception):
    """A worker could not be reached."""
