"""A server in this process, with the peer as its LMS."""

import html
import re
from contextlib import ExitStack
from fractions import Fraction
from itertools import count

from grader.course.folder import Course
from grader.gradebook.adjustments import Adjustments
from grader.gradebook.ledger import Ledger
from grader.lti.overview import column_states
from grader.web import invitations
from grader.web.app import create_app
from grader.web.site import Site
from tests.web.helpers import Visitor, until

PAGE = "/staff/lms"


def field(response, name):
    return html.unescape(re.search(rf'name="{name}" value="(.*?)"', response.text)[1])


class Joined(ExitStack):
    def __init__(self, folder, peer):
        super().__init__()
        self.folder, self.peer = folder, peer
        self._signals = count(1)

    def start(self, out="graded", address="http://localhost"):
        """It stops the server that was running."""
        self.close()
        self.site = self.enter_context(
            Site(Course(self.folder / "course"), self.folder / out, address, jobs=1)
        )
        self.book, self.app = self.site.book, create_app(self.site)
        self.staff = Visitor(self.app, invitations.reissue(self.book, "staff", "Lecturer", "test")[1])
        self.site.queue.start()
        self.site.lti.start()

    def invitation(self):
        return re.search(r"http://localhost(/lti/register/\w+)", self.staff.post(f"{PAGE}/invite").text)[1]

    def register(self):
        client = self.app.test_client()
        assert client.get(self.invitation(), query_string=self.peer.invited).status_code == 200
        self.peer.get_registration().set_tool_key_set(client.get("/lti/keys").json)

    def connect(self, *assignments):
        self.register()
        assert self.launch("tess", None).status_code == 403
        self.staff.post(f"{PAGE}/connect", id=self.site.lti.registry.courses()[0].id)
        self.pick(*assignments)

    def pick(self, *assignments):
        form = {"choosing": field(self.launch("tess", None), "choosing"), "assignment": [*assignments]}
        self.peer.take_choice(field(self.app.test_client().post("/lti/choose", data=form), "JWT"))
        self.update()

    def update(self):
        """Has the LMS's lists read, and waits for that."""
        registry = self.site.lti.registry
        before = until(lambda: registry.courses()[0].read_at)
        self.staff.post(f"{PAGE}/hurry")
        until(lambda: registry.courses()[0].read_at != before)

    def begin(self, user, activity=0, **changes):
        """A new browser, and the form that the LMS has it post."""
        client = self.app.test_client()
        sent_on = client.post("/lti/login", data=self.peer.login_fields(user, activity))
        return client, self.peer.answer(sent_on.location, **changes)

    def launch(self, user, activity=0, **changes):
        client, form = self.begin(user, activity, **changes)
        response = client.post("/lti/launch", data=form)
        response.client, response.user = client, self.signed_in(client)
        return response

    def signed_in(self, client):
        with client.session_transaction() as session:
            user = "id" in session and self.site.links.signed_in(session["id"])
        return (user.role, user.id) if user else None

    def visitor(self, user, activity=0):
        visitor = Visitor(self.app)
        visitor.client = self.launch(user, activity).client
        visitor.csrf = field(visitor.client.get("/sign-in"), "csrf_token")
        return visitor

    def ledger(self, name="hw"):
        edition = self.site.catalogue.edition()
        return Ledger(self.book, edition.course, edition.assignments[name])

    def adjust(self, name="hw"):
        return Adjustments(self.ledger(name), "Lecturer")

    def override(self, user, score, name="hw"):
        return self.book.record(self.adjust(name).override(f"{user}@lms.example", Fraction(score), "Test"))[0]

    def missing(self):
        states = column_states(self.book.database)
        return {entry.user: entry for each in states for _, entry in each.missing}

    def flush(self):
        """Returns once all that was to be sent has been: a later grade has arrived, and nothing waits."""
        signal = Fraction(next(self._signals), 16)
        self.override("signal", signal, self.peer.activities[0]["custom"]["assignment"])
        until(lambda: self.peer.grade("signal") == signal)
        until(lambda: not any(each.state == "waiting" for each in self.missing().values()))

    def sent(self, user):
        return [score for _, who, score in self.peer.received if who == user]
