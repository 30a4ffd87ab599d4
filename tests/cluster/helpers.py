"""A real Dask scheduler and real worker processes, on loopback and with TLS."""

import json
import os
import shutil
import subprocess
import sys
import time

import pytest

from grader.cluster.connection import Scheduler, disconnect
from grader.cluster.pool import Cluster
from grader.course.secret import course_secret


def wait_until(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return found


def write_certificates(folder):
    """By the commands that docs/cluster.md gives."""
    if not shutil.which("openssl"):
        pytest.skip("needs openssl on PATH")
    folder.mkdir(parents=True)
    command = (
        "openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -days 180 -subj /CN=grading "
        "-keyout cluster.key -out cluster.pem"
    )
    subprocess.run(command.split(), cwd=folder, check=True, capture_output=True)
    return folder / "cluster.pem", folder / "cluster.pem", folder / "cluster.key"


class Machines:
    def __init__(self, folder):
        self.folder = folder
        self.scratch = folder / "scratch"
        self.files = write_certificates(folder / "tls")
        names = ("--tls-ca-file", "--tls-cert", "--tls-key")
        self.options = [word for pair in zip(names, map(str, self.files), strict=True) for word in pair]
        self.processes = []
        note = folder / "scheduler.json"
        self.head = self._start(
            "scheduler", "--port", "0", "--dashboard-address", "127.0.0.1:0", "--scheduler-file", note
        )
        wait_until(lambda: note.exists() and note.read_text().rstrip().endswith("}"))
        self.address = json.loads(note.read_text())["address"]
        own = shutil.copytree(folder / "tls", folder / "instructor")  # Hiding this key hides no worker's.
        self.scheduler = Scheduler(self.address, *(own / file.name for file in self.files))
        self.client = self.scheduler.connect()

    def add_worker(self, **environment):
        """Returns its process and its address, once it has joined."""
        before = set(self.client.nthreads())
        options = ["--no-nanny", "--nthreads", "1", "--dashboard-address", "127.0.0.1:0"]
        process = self._start(
            "worker", self.address, *options, "--local-directory", self.scratch, **environment
        )
        (address,) = wait_until(lambda: set(self.client.nthreads()) - before)
        return process, address

    def kill(self, process, address):
        process.kill()
        process.wait()
        wait_until(lambda: address not in self.client.nthreads())

    def cluster(self, course, told=None, **options):
        tell = (told if told is not None else []).append
        return Cluster(
            self.scheduler, course, course.assignment("basics"), course_secret(course), tell=tell, **options
        )

    def copies(self):
        """Of the course, on the workers."""
        return list(self.scratch.glob("*/worker-*/grader-*"))

    def log(self):
        return (self.folder / "log").read_text()

    def close(self):
        disconnect(self.client)
        for process in self.processes:
            process.kill()
            process.wait()

    def _start(self, role, *words, **environment):
        command = [sys.executable, "-m", f"distributed.cli.dask_{role}", *words, *self.options]
        with (self.folder / "log").open("a") as log:
            self.processes.append(
                subprocess.Popen(
                    [*command, "--protocol", "tls", "--host", "127.0.0.1", "--no-dashboard"],
                    cwd=self.folder,
                    env=os.environ | {"TMPDIR": str(self.folder)} | environment,
                    stdout=log,
                    stderr=log,
                )
            )
        return self.processes[-1]
