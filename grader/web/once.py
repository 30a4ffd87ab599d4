"""A form that staff send twice, as a double click does, is carried out once."""

import threading
from collections import defaultdict
from collections.abc import Callable
from functools import wraps
from typing import Any, NamedTuple

from flask import Flask, g, make_response, redirect, request, session
from flask.typing import ResponseReturnValue


class _Sent(NamedTuple):
    form: object
    location: str
    messages: list[tuple[str, str]]


def carry_out_forms_once(app: Flask) -> None:
    """Call it when all routes are there. The field `once` is new each time that a page is made."""
    turns: dict[str, threading.Lock] = defaultdict(threading.Lock)
    latest: dict[str, _Sent] = {}  # By member of staff.

    def guarded(view: Callable[..., Any]) -> Callable[..., ResponseReturnValue]:
        @wraps(view)
        def run(**values: Any) -> ResponseReturnValue:
            visitor = g.get("person")
            if not (visitor and visitor.role == "staff" and "once" in request.form) or request.files:
                return make_response(view(**values))
            form = request.full_path, list(request.form.lists())
            with turns[visitor.id]:
                if (sent := latest.get(visitor.id)) and sent.form == form:
                    # The browser shows only the second answer, so that says what the first did.
                    session["_flashes"] = list(sent.messages)
                    return redirect(sent.location, 303)
                response = make_response(view(**values))
                if response.status_code == 303:
                    latest[visitor.id] = _Sent(form, response.location, list(session.get("_flashes", [])))
                return response

        return run

    for endpoint in {rule.endpoint for rule in app.url_map.iter_rules() if "POST" in (rule.methods or ())}:
        app.view_functions[endpoint] = guarded(app.view_functions[endpoint])
