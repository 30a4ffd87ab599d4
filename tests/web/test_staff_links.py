"""Instructors and assistants, and the forms that make and end links."""

import html
import re

import pytest
from click.testing import CliRunner

from grader.cli import serve
from grader.web import invitations
from grader.web.sign_in import User
from tests.web.helpers import Visitor, words


def link_in(response):
    return re.search(r"http\S+#\w+", response.text)[0]


def form_of(server, action, person=None):
    """The hidden fields of a form on the people page."""
    for form in server.staff.get("/staff/people").text.split("<form")[1:]:
        fields = {
            name: html.unescape(value) for name, value in re.findall(r'name="(\w+)" value="(.*?)"', form)
        }
        if f'action="{action}"' in form and fields.get("person") == person:
            return fields
    raise AssertionError(action)


def add(server, name, role):
    return server.staff.post(
        "/staff/people/add", **form_of(server, "/staff/people/add"), person=name, role=role
    )


def test_an_assistant_is_kept_out_until_made_an_instructor(server):
    sam = Visitor(server.app, link_in(add(server, "Sam", "assistant")))
    for path in (
        "/staff/people",
        "/staff/assignments",
        "/staff/assignments/hw",
        "/assignments",
        "/work/1.zip",
    ):
        assert sam.get(path).status_code == 403, path
    assert sam.post("/staff/people/role", person="Sam", role="staff").status_code == 403
    server.staff.post("/staff/people/role", person="Sam", role="staff")
    assert sam.get("/staff/people").status_code == 200
    server.staff.post("/staff/people/role", person="Sam", role="assistant")
    assert sam.get("/staff/people").status_code == 403
    assert "only instructor" in words(server.staff.post("/staff/people/role", person="Lecturer"))


@pytest.mark.parametrize(("name", "role"), [("Lecturer", "staff"), (" lecturer ", "assistant")])
def test_a_name_in_use_is_refused_and_locks_nobody_out(server, name, role):
    refusal = add(server, name, role)
    assert refusal.status_code == 422
    assert "Lecturer is an instructor already" in words(refusal)
    assert server.staff.get("/staff/people").status_code == 200


def test_sending_a_form_again_shows_the_same_link_and_never_revives_it(server):
    student, action = server.student().id, "/staff/people/student/link"
    form = form_of(server, action, student)
    link = link_in(server.staff.post(action, **form))
    visitor, log = Visitor(server.app, link), server.book.log()
    assert link_in(server.staff.post(action, **form)) == link
    assert (visitor.get("/assignments").status_code, server.book.log()) == (200, log)
    server.staff.post("/staff/people/student/revoke", person=student)
    assert server.staff.post(action, **form).status_code == 422
    assert Visitor(server.app).post("/sign-in", link=link).status_code == 401

    form = form_of(server, "/staff/people/add") | {"person": "Twice", "role": "assistant"}
    assert len({link_in(server.staff.post("/staff/people/add", **form)) for _ in range(2)}) == 1


def test_the_commands_add_and_revoke_an_assistant(server):
    def run(*arguments):
        return CliRunner().invoke(serve.command, [*arguments, "--out", str(server.site.folder)])

    token = run("link", "--assistant", "Kit").output.strip().partition("#")[2]
    assert run("link", "--staff", "Kit").exit_code != 0
    assert server.site.links.owner(token) == User("assistant", "Kit")
    assert run("role", "kit", "assistant").output == "Kit is an assistant.\n"
    assert run("revoke", "--staff", "Kit").exit_code == 0
    assert server.site.links.owner(token) is None


def test_a_session_without_a_link_ends_when_the_link_is_revoked(server):
    links = server.site.links
    assert links.start_session_of("assistant", "Vouched for") is None
    links.set_role("Vouched for", "assistant")
    session = links.start_session_of("assistant", "Vouched for")
    assert links.signed_in(session) == User("assistant", "Vouched for")
    invitations.revoke(server.book, "assistant", "Vouched for", "test")
    assert links.signed_in(session) is links.start_session_of("assistant", "Vouched for") is None
