"""Every route as nobody, as another student and as staff; and what protects a signed-in browser."""

import re
from datetime import timedelta

import pytest
from flask import url_for

from grader.intake.roster import parse_roster
from grader.web import invitations, sign_in
from tests.web.helpers import ODD_ID, RIGHT, Visitor, read_links, served, words

PUBLIC = {"entrance.home", "entrance.sign_in", "entrance.sign_out", "entrance.asset"}
MARK = "only_the_owner_wrote_this"


@pytest.fixture(scope="module")
def owned(server):
    owner = server.student(ODD_ID)
    owner.upload("both", RIGHT.replace("centre", MARK) + "variance = 1 / 0\n", f"{MARK}.py")
    server.settle("both")
    return owner, server.book.attempts("both", ODD_ID)[0]


def requests(server, attempt):
    """Each method of each route, aimed at one student's attempt."""
    values = {"name": "both", "attempt_id": attempt.id, "topic": "spread", "seed": 1, "action": "excuse"}
    values |= {"key": "0", "file_name": "links.csv", "step": "leave"}
    values |= {"role": "student", "to": "csv", "ending": "csv"}
    for rule in server.app.url_map.iter_rules():
        if rule.endpoint not in PUBLIC and not rule.endpoint.startswith("lti."):
            with server.app.test_request_context():
                path = url_for(rule.endpoint, **{key: values[key] for key in rule.arguments}, student=ODD_ID)
            yield from ((method, path) for method in sorted(rule.methods & {"GET", "POST"}))


def send(visitor, method, path, *, csrf=True):
    form = {
        "person": ODD_ID,
        "student": ODD_ID,
        "released": "yes",
        **({"csrf_token": visitor.csrf} if csrf else {}),
    }
    headers = {"Authorization": f"Bearer {visitor.token}"} if visitor.token and "/api/" in path else {}
    data = form if method == "POST" else None
    return visitor.client.open(path, method=method, data=data, headers=headers, buffered=True)


def state_of(server):
    return server.book.log(), server.book.attempts("both")


def test_nobody_reaches_anything(server, owned):
    nobody, before = Visitor(server.app), state_of(server)
    found = {request: send(nobody, *request).status_code for request in requests(server, owned[1])}
    assert len(found) > 30
    assert set(found.values()) == {401}
    assert state_of(server) == before


def test_another_student_reaches_no_staff_page_and_nothing_of_the_owners(server, owned):
    other, before = server.student(), state_of(server)
    for method, path in requests(server, owned[1]):
        response = send(other, method, path)
        if path.startswith(("/staff", "/marking")):
            assert response.status_code == 403, path
        elif re.search(rf"(attempts|work)/{owned[1].id}\b", path):
            assert response.status_code == 404, path
            assert send(owned[0], method, path).status_code == 200, path
        assert response.status_code < 500, path
        assert MARK.encode() not in response.data
        assert "Ångström".encode() not in response.data
    assert state_of(server) == before


def test_staff_read_everything_but_never_act_as_a_student(server, owned):
    for method, path in requests(server, owned[1]):
        shared = path.startswith(("/lessons", "/work")) or "handout" in path
        if path.startswith(("/marking", "/staff/marking")):
            continue  # This course has nothing to mark. See test_marking.py.
        if not path.startswith("/staff") and not shared:
            assert send(server.staff, method, path).status_code == 403, path
        elif method == "GET" and "/sheet" not in path and "/offers" not in path:
            assert send(server.staff, method, path).status_code == 200, path
    assert MARK in server.staff.get("/staff/assignments/both/student", student=ODD_ID).text


def test_no_form_is_taken_without_its_token(server, owned):
    before, stranger = state_of(server), server.student()
    posts = [path for method, path in requests(server, owned[1]) if method == "POST" and "/api/" not in path]
    for path in [*posts, "/sign-in", "/sign-out"]:
        visitor = server.staff if path.startswith(("/staff", "/marking")) else owned[0]
        assert send(visitor, "POST", path, csrf=False).status_code == 400, path
        assert visitor.client.post(path, data={"csrf_token": stranger.csrf}).status_code == 400, path
    assert state_of(server) == before


def test_the_api_ignores_cookies_and_pages_ignore_tokens(server, owned):
    owner, attempt = owned
    assert owner.get(f"/api/both/attempts/{attempt.id}").status_code == 401
    bearer = {"Authorization": f"Bearer {owner.token}"}
    assert server.app.test_client().get("/assignments", headers=bearer).status_code == 401


def test_students_text_stays_text_under_a_strict_policy(server):
    bob, attack = server.student("bob"), "<img src=x onerror=alert(1)>"
    fields = server.answers("both", "bob")["question"]
    bob.post("/assignments/both/quiz", question=fields, **dict.fromkeys(fields, '">' + attack))
    code = f"def average(values):\n    raise ValueError({attack!r})\n"
    receipt = bob.upload("both", code, f"{attack}.py", despite_unreadable="on")
    server.settle("both")
    pages = [bob.get(path) for path in (receipt.request.path, "/assignments/both/quiz")]
    for path in ("assignments/both/student", "assignments/both", "people"):
        pages.append(server.staff.get(f"/staff/{path}", student="bob"))
    assert all("&lt;img" in page.text for page in pages[:3])
    for page in pages:
        assert not re.search(r"<img|<script>|<style| style=", page.text)
        assert "unsafe" not in page.headers["Content-Security-Policy"]
        assert "default-src 'none'" in page.headers["Content-Security-Policy"]
        assert page.headers["Cache-Control"] == "no-store"


def test_only_digests_are_stored(server):
    student = server.student()
    with student.client.session_transaction() as session:
        secrets = [student.token, session["id"]]
    stored = b"".join(path.read_bytes() for path in server.site.folder.glob("gradebook.sqlite-wal"))
    with server.book.database.reading() as connection:
        stored += "".join(connection.connection.driver_connection.iterdump()).encode()
    assert student.id.encode() in stored
    assert not [secret for secret in secrets if secret.encode() in stored]


@pytest.mark.parametrize("action", ["revoke", "link"])
def test_a_revoked_or_replaced_link_ends_its_sessions(server, action):
    student = server.student()
    page = server.staff.post(f"/staff/people/student/{action}", person=student.id)
    assert student.get("/assignments").status_code == 401
    assert send(student, "POST", "/api/hw/attempts").status_code == 401
    assert Visitor(server.app).post("/sign-in", link=server.links[student.id]).status_code == 401
    assert invitations.enrol(server.book, None, "test") == (0, None)  # A restart does not bring it back.
    if action == "link":
        assert Visitor(server.app, re.search(r"http\S+#\w+", page.text)[0]).get("/").status_code == 200


def test_a_session_ends_at_sign_out_and_with_age(server, monkeypatch):
    student = server.student()
    name = server.app.config["SESSION_COOKIE_NAME"]
    cookie = student.client.get_cookie(name)
    assert (cookie.http_only, cookie.same_site) == (True, "Lax")
    student.post("/sign-out")
    student.client.set_cookie(name, cookie.value)
    assert student.get("/assignments").status_code == 401
    again = server.student(student.id)
    monkeypatch.setattr(sign_in, "SESSION_LIFE", timedelta(0))
    assert again.get("/assignments").status_code == 401


@pytest.mark.parametrize("form", ["<{}>", " {} \n", "{}.", "Your link: {}"])
def test_a_link_may_be_pasted_as_mail_shows_it(server, form):
    assert "Ann Example" in words(Visitor(server.app).post("/sign-in", link=form.format(server.links["ann"])))


def test_a_new_roster_admits_and_shuts_out_and_tls_secures_the_cookie(tmp_path):
    with served(tmp_path, address="https://localhost") as server:
        headers = server.app.test_client().get("/").headers
        assert re.match(r"__Host-.*; Secure; HttpOnly", headers["Set-Cookie"])
        assert "Strict-Transport-Security" in headers
        ann, bob = server.student("ann"), server.student("bob")
        number, path = invitations.enrol(server.book, parse_roster("new.csv", b"id\nann\ncat\n"), "test")
        assert (number, path.name, list(read_links(path))) == (1, "links-2.csv", ["cat"])
        assert path.stat().st_mode & 0o077 == 0
        assert (ann.get("/assignments").status_code, bob.get("/assignments").status_code) == (200, 401)
