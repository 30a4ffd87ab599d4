"""What checks can ask of a solution's process besides its names. The judge trusts none of the replies."""

from functools import partial

from grader.sandbox.child import probes
from grader.sandbox.child.host import Host


def install(host: Host) -> None:
    hidden: dict[str, object] = {}
    host.services |= {
        "<printed>": partial(probes.printed, host.namespace),
        "<seed>": probes.seed,
        "<hide>": partial(probes.move, host.namespace, hidden),
        "<restore>": partial(probes.move, hidden, host.namespace),
        "<file>": probes.file_content,
        "<spy>": partial(probes.spy, host.namespace),
    }
