"""A child that is a new interpreter, for systems without a usable fork. It is not confined."""

import os
import socket

import msgspec

from grader.runner.file_access import FILES
from grader.runner.protocol import Channel, Opened, encode
from grader.runner.resources import ResourceLimits
from grader.runner.setup import Setup
from grader.runner.template import preload, stop_reporting_errors


def main(connections: list[socket.socket]) -> None:
    channel = Channel(connections[0])
    try:
        setup = msgspec.msgpack.decode(channel.receive(), type=Setup)
        FILES.install()
        preload(setup, setup.preload)
        limits = ResourceLimits()
        limits.impose_fixed()
        stop_reporting_errors()
        channel.send(encode(Opened([])))
    except (EOFError, ConnectionError):
        os._exit(0)
    from grader.runner.child import Child

    Child(is_confined=False).serve(channel, limits)
