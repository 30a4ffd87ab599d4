"""A child that is a new interpreter, for systems without a usable fork. It is not confined."""

import os
import socket

import msgspec

from grader.sandbox.child.file_access import FILES
from grader.sandbox.child.fork_server import preload, stop_reporting_errors
from grader.sandbox.child.resources import ResourceLimits, impose_fixed_limits
from grader.sandbox.protocol.messages import Channel, Opened, encode
from grader.sandbox.protocol.setup import Setup


def main(connections: list[socket.socket]) -> None:
    channel = Channel(connections[0])
    try:
        setup = msgspec.msgpack.decode(channel.receive(), type=Setup)
        FILES.install()
        preload(setup, setup.preload)
        limits = ResourceLimits()
        impose_fixed_limits()
        stop_reporting_errors()
        channel.send(encode(Opened([])))
    except (EOFError, ConnectionError):
        os._exit(0)
    from grader.sandbox.child.dispatch import Child

    Child().serve(channel, limits)
