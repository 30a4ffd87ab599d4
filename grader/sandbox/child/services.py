"""What checks can ask of a solution's process besides its names. The judge trusts none of the replies."""

from functools import partial

from grader.sandbox.child import figures, probes, showing
from grader.sandbox.child.host import Host
from grader.sandbox.child.sql import SESSION


def install(host: Host) -> None:
    hidden: dict[str, object] = {}
    gallery = figures.Gallery()
    host.before_cell.append(gallery.start)
    host.after_cell.append(gallery.stop)
    host.after_place += [gallery.clear, SESSION.forget_query]
    host.services |= {
        "<printed>": partial(probes.printed, host.namespace),
        "<seed>": probes.seed,
        "<hide>": partial(probes.move, host.namespace, hidden),
        "<restore>": partial(probes.move, hidden, host.namespace),
        "<file>": probes.file_content,
        "<plots>": gallery.plots,
        "<pictures>": gallery.pictures,
        "<plots_in>": figures.plots_in,
        "<plots_of_call>": partial(figures.plots_of_call, host.namespace),
        "<query>": SESSION.last_query,
        "<run_shown>": partial(showing.run_shown, host.namespace),
        "<spy>": partial(probes.spy, host.namespace),
    }
