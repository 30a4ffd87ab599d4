"""`grader serve` behind the manual's nginx with TLS, in a browser that blocks third-party cookies."""

import re
import shutil
import socket
import ssl
import subprocess
import sys
from contextlib import contextmanager
from io import BytesIO
from itertools import takewhile
from urllib.parse import urlencode
from zipfile import ZipFile

import httpx
import pytest
import trustme
from axe_playwright_python.sync_playwright import Axe
from playwright.sync_api import expect

from grader.files import BUNDLE
from tests.web.helpers import HALF, RIGHT, read_links, server_process, until, write_course

expect.set_options(timeout=30_000)


@contextmanager
def nginx(folder, port, upstream, authority):
    program = shutil.which("nginx") or shutil.which("nginx", path="/usr/sbin") or pytest.skip("needs nginx")
    issued = authority.issue_cert("localhost")
    issued.cert_chain_pems[0].write_to_path(folder / "fullchain.pem")
    issued.private_key_pem.write_to_path(folder / "key.pem")
    (block,) = re.findall(
        r"```nginx\n(.*?)```", (BUNDLE / "docs" / "server.md").read_text("utf-8"), re.DOTALL
    )
    local = {
        "listen 443": f"listen 127.0.0.1:{port}",
        "/etc/ssl/grader": str(folder),
        "http://127.0.0.1:8000": upstream,
    }
    for documented, here in local.items():
        assert documented in block
        block = block.replace(documented, here)
    paths = "".join(
        f"{kind}_temp_path {kind};" for kind in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi")
    )
    (folder / "nginx.conf").write_text(
        f"daemon off; master_process off; pid nginx.pid; events {{}} http {{ access_log access.log; {paths} {block} }}"
    )
    with subprocess.Popen([program, "-p", folder, "-c", "nginx.conf", "-e", "stderr"]) as process:
        try:
            until(lambda: process.poll() is not None or (folder / "nginx.pid").exists())
            yield
        finally:
            process.terminate()


@pytest.fixture
def site(tmp_path, monkeypatch, peer):
    """Its address. `localhost` and the peer's `127.0.0.1` are different sites to a browser."""
    write_course(tmp_path)
    authority = trustme.CA()
    authority.cert_pem.write_to_path(tmp_path / "authority.pem")
    monkeypatch.setenv(
        "REQUESTS_CA_BUNDLE", str(tmp_path / "authority.pem")
    )  # For the peer to fetch the keys.
    with socket.create_server(("127.0.0.1", 0)) as free:
        port = free.getsockname()[1]
    address = f"https://localhost:{port}/stats1"
    with (
        server_process(tmp_path, "--port", "0", "--url", address) as process,
        nginx(tmp_path, port, process.address, authority),
    ):
        yield address
    assert "Traceback" not in process.said, process.said


def test_a_server_starts_without_a_roster_since_the_lms_may_bring_it(tmp_path):
    write_course(tmp_path)
    command = [sys.executable, "-m", "grader", "serve", "--course", "course", "--port", "0", "--jobs", "1"]
    with subprocess.Popen(command, cwd=tmp_path, stdout=subprocess.PIPE, text=True) as process:
        said = "".join(takewhile(lambda line: not line.startswith("Serving"), process.stdout))
        process.terminate()
    assert "no class list yet" in said and "Your staff link" in said


def test_from_registration_to_the_gradebook(site, peer, browser, tmp_path):
    def tab():
        page = browser.new_context(ignore_https_errors=True).new_page()
        controls = {"enableThirdPartyCookieRestriction": True}
        controls |= {"disableThirdPartyCookieMetadata": True, "disableThirdPartyCookieHeuristics": True}
        tools = page.context.new_cdp_session(page)
        tools.send("Network.enable")
        tools.send("Network.setCookieControls", controls)
        return page

    def framed(page, address):
        page.goto(f"{peer.address}/frame?{urlencode({'src': address})}")
        return page.frame_locator("iframe")

    staff, teacher = tab(), tab()
    staff.goto((tmp_path / "graded" / "staff-link.txt").read_text().strip())
    staff.get_by_role("link", name="LMS").click()
    staff.get_by_role("button", name="Make a registration address").click()
    teacher.add_init_script("addEventListener('message', ({data}) => (window.told = data.subject))")
    framed(teacher, f"{staff.input_value('#invitation')}?{urlencode(peer.invited)}")
    teacher.wait_for_function("window.told === 'org.imsglobal.lti.close'")

    expect(framed(teacher, "/start/tess").locator("h1")).to_have_text("Connect this course")
    staff.goto(f"{site}/staff/lms")
    staff.get_by_role("button", name="Connect", exact=True).click()
    frame = framed(teacher, "/start/tess")
    frame.get_by_label("Homework 1").check()
    frame.get_by_role("button", name="Add to the course").click()
    expect(frame.locator("body")).to_have_text("Added to the course")
    assert teacher.context.cookies() == []  # Each login tried to set one.

    for user, code, score in [("ann", RIGHT, 3), ("bob", HALF, 1)]:
        page = tab()
        with page.context.expect_page() as opened:
            framed(page, f"/start/{user}?activity=0").get_by_role("link", name="Open in a new tab").click()
        page = opened.value
        page.wait_for_url(f"{site}/assignments/hw")
        work = {"name": "spread.py", "mimeType": "text/plain", "buffer": code.encode()}
        page.set_input_files("input[type=file]", work)
        page.get_by_role("button", name="Hand in").click()
        expect(page.locator("main")).to_contain_text(f"{score} of 3 points")
        assert [(each["name"][:7], each["secure"]) for each in page.context.cookies()] == [("__Host-", True)]
    until(lambda: (peer.grade("ann"), peer.grade("bob")) == (3, 1))
    staff.reload()
    expect(staff.locator("main")).to_contain_text("Homework 1")
    assert [fault["id"] for fault in Axe().run(staff).response["violations"]] == []

    # A personal link works too, with a certificate that is checked, and with more than nginx takes by default.
    token = read_links(tmp_path / "graded" / "links.csv")["s1"].partition("#")[2]
    with ZipFile(work := BytesIO(), "w") as archive:
        archive.writestr("spread.py", RIGHT)
        archive.writestr("notes.txt", "x" * 2_000_000)
    trusting = ssl.create_default_context(cafile=tmp_path / "authority.pem")
    with httpx.Client(verify=trusting, headers={"Authorization": f"Bearer {token}"}, timeout=60) as client:
        reply = client.post(f"{site}/api/hw/attempts", content=work.getvalue())
    assert reply.is_success, reply.text
    assert "max-age" in reply.headers["Strict-Transport-Security"]
    assert token not in (tmp_path / "access.log").read_text()
