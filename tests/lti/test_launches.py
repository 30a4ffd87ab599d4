"""Registration, the choice of an assignment, and which launches sign whom in."""

import base64
import json
import time

from click.testing import CliRunner

from grader.cli import main
from grader.lti import launching
from tests.lti.helpers import PAGE
from tests.lti.peer import ASSISTANT, CLAIM, ROLE, key_pair
from tests.web.helpers import until, words

ANN = ("student", "ann@lms.example")


def test_an_invitation_registers_one_lms_and_outlasts_a_failure(unregistered, peer):
    client, invitation = unregistered.app.test_client(), unregistered.invitation()

    def register(address=invitation, **changes):
        return client.get(address, query_string=peer.invited | changes)

    assert register("/lti/register/made-up").status_code == 403
    assert peer.requests == []
    assert "for an LMS to open" in words(client.get(invitation))
    assert "401" in words(register(registration_token="wrong"))
    paths = ("authorization_endpoint", "token_endpoint", "jwks_uri", "registration_endpoint")
    peer.trouble["configuration"] = lambda: (
        dict.fromkeys(paths, peer.address) | {"issuer": "http://127.0.0.1:1"}
    )
    assert "issuer at another host" in words(register())
    assert unregistered.site.lti.registry.platforms() == []
    peer.trouble.clear()
    assert register().status_code == 200
    assert "used or too old" in words(register())
    assert [each.client_id for each in unregistered.site.lti.registry.platforms()] == ["client-7"]
    assert "d" not in client.get("/lti/keys").json["keys"][0]


def test_registering_and_connecting_by_hand(unregistered, peer):
    def command(*words):
        return CliRunner().invoke(main, ["serve", "lms", *words, "--out", str(unregistered.site.folder)])

    assert command("invite").output.startswith("http://localhost/lti/register/")
    unregistered.register()
    (platform,) = unregistered.site.lti.registry.platforms()
    unregistered.staff.post(f"{PAGE}/remove", id=platform.id)
    assert "No LMS is registered" in command("status").output
    details = {"issuer": peer.address, "login_url": platform.login_url, "token_url": platform.token_url}
    plain = unregistered.staff.post(
        f"{PAGE}/add", client_id="7", keys_url="http://lms.invalid/keys", **details
    )
    assert (plain.status_code, "https://" in words(plain)) == (422, True)
    options = [f"--{name.replace('_', '-')}={url}" for name, url in details.items()]
    assert command("add", "client-7", f"--keys-url={platform.keys_url}", *options).exit_code == 0
    assert "must accept it" in words(unregistered.launch("tess", None))
    assert "Course 1, Stats <b>101</b>: not connected, opened by Tess Teacher" in command("status").output
    assert "Stats &lt;b&gt;101" in unregistered.staff.get(PAGE).text
    assert (command("connect", "2").exit_code, command("connect", "1").exit_code) == (2, 0)
    until(unregistered.book.roster)

    canvas = unregistered.app.test_client().get("/lti/canvas.json").json
    assert canvas["oidc_initiation_url"] == peer.tool["initiate_login_uri"]
    assert canvas["scopes"] == peer.tool["scope"].split()
    unregistered.site.links.set_address("http://grader.invalid")
    assert "behind TLS" in command("invite").output


def test_each_role_lands_where_it_belongs(lms, peer):
    lms.pick("both", "")
    assert [each.get("lineItem", {}).get("scoreMaximum") for each in peer.activities] == [3, 6, None]
    peer.add("hal", "Hal Helper", ASSISTANT)
    peer.add(
        "pat",
        "Pat Parent",
        [f"{ROLE}#Mentor", "http://purl.imsglobal.org/vocab/lis/v2/institution/person#Instructor"],
    )
    found = [
        lms.launch(*each)
        for each in [("ann", 0), ("ann", 1), ("ann", 2), ("tess", 0), ("hal", 0), ("pat", 0)]
    ]
    assert [(each.user, each.location) for each in found] == [
        (ANN, "/assignments/hw"),
        (ANN, "/assignments/both"),
        (ANN, "/"),
        (("staff", "Tess Teacher"), "/staff/assignments/hw"),
        (("assistant", "Hal Helper"), "/"),
        (None, None),
    ]
    for user in ("ann", "hal"):
        assert "Only an instructor" in words(lms.launch(user, None))
    forged = {"choosing": lms.begin("ann")[1]["state"], "assignment": "hw"}
    assert lms.app.test_client().post("/lti/choose", data=forged).status_code == 403


def test_a_launch_that_is_not_for_here_and_now_is_refused(lms):
    cases = [
        ("expired", {"seconds": -60}),
        ("not connected", {"claims": {CLAIM + "context": {"id": "course-2"}}}),
        ("not connected", {"claims": {CLAIM + "deployment_id": "deployment-2"}}),
        ("its aud", {"claims": {"aud": "client-8"}}),
        ("its azp", {"claims": {"aud": ["client-7", "client-8"], "azp": "client-8"}}),
        ("its iss", {"claims": {"iss": "http://127.0.0.1:1"}}),
        ("not an LTI 1.3 launch", {"claims": {CLAIM + "version": "1.1"}}),
        ("names no user", {"claims": {"sub": ""}}),
    ]
    for reason, changes in cases:
        response = lms.launch("ann", **changes)
        assert (response.status_code, response.user, reason in words(response)) == (403, None, True), reason
    # An instructor elsewhere in the LMS can only ask.
    assert lms.launch("tess", **cases[1][1]).user is None
    assert lms.launch("ann").user == ANN


def test_a_launch_needs_the_signature_of_the_lms_whose_keys_may_change(lms, peer):
    def encoded(value):
        return base64.urlsafe_b64encode(json.dumps(value).encode()).decode().rstrip("=")

    client, form = lms.begin("ann")
    head, body, signature = form["id_token"].split(".")
    claims, registration = json.loads(base64.urlsafe_b64decode(body + "==")), peer.get_registration()
    for token in (
        f"{head}.{encoded(claims | {'sub': 'tess'})}.{signature}",
        f"{encoded({'alg': 'none'})}.{body}.",
        registration.encode_and_sign(claims, key_pair("second")[0], {"kid": registration.get_kid()}),
        f"{encoded([])}.{body}.{signature}",
        "",
    ):
        assert "signature" in words(client.post("/lti/launch", data=form | {"id_token": token}))
    assert lms.signed_in(client) is None
    peer.use_key("second")
    assert lms.launch("ann").user == ANN


def test_a_launch_works_once_in_the_browser_that_began_it(lms, monkeypatch):
    client, form = lms.begin("ann")
    other, others_form = lms.begin("bob")
    assert "another browser" in words(other.post("/lti/launch", data=form))
    assert "its nonce" in words(other.post("/lti/launch", data=others_form | {"id_token": form["id_token"]}))
    cookie = lms.site.lti.launches.cookie(form["state"])
    assert client.post("/lti/launch", data=form).status_code == 303
    lms.start()
    replay = lms.app.test_client()
    replay.set_cookie(*cookie)
    assert "This launch was used already." in words(replay.post("/lti/launch", data=form))
    assert (lms.signed_in(other), lms.signed_in(replay)) == (None, None)

    client, form = lms.begin("ann")
    with monkeypatch.context() as later:
        later.setattr(time, "time", lambda now=time.time: now() + launching.LOGIN_SECONDS + 2)
        assert "This page is out of date" in words(client.post("/lti/launch", data=form))


def test_only_the_pages_for_an_lms_may_be_framed(lms, peer):
    client, fields = lms.app.test_client(), peer.login_fields("ann", 0)
    framed = client.post("/lti/login", data=fields, headers={"Sec-Fetch-Dest": "iframe"})
    assert "Open in a new tab" in words(framed)
    assert "frame-ancestors" not in framed.headers["Content-Security-Policy"]
    assert "frame-ancestors 'none'" in lms.staff.get(PAGE).headers["Content-Security-Policy"]
    assert client.post("/lti/login", data=fields | {"client_id": "client-8"}).status_code == 403
    assert [client.post(f"/lti/{name}").status_code for name in ("login", "launch", "choose")] == [403] * 3
