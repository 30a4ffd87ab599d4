"""What a solution downloads is stored once, and then answers every student with the network shut."""

import threading
from functools import partial
from http.server import BaseHTTPRequestHandler, HTTPServer, SimpleHTTPRequestHandler

import pytest

from grader.authoring.downloads import _fetched, store_downloads
from grader.course.folder import open_course
from grader.errors import GraderError
from tests.engine.bikes import question, write_bikes
from tests.engine.helpers import grading, notebook, scores
from tests.engine.shop import for_staff

CHECKS = "def test_q1(student, reference):\n    assert student.total == reference.total == 17"


@pytest.fixture(scope="module")
def site(tmp_path_factory):
    folder = tmp_path_factory.mktemp("site")
    (folder / "which.txt").write_text("rides.csv")
    (folder / "rides.csv").write_text("km\n5\n12\n")
    handler = type("Quiet", (SimpleHTTPRequestHandler,), {"log_message": lambda *details: None})
    with HTTPServer(("127.0.0.1", 0), partial(handler, directory=folder)) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        yield f"http://localhost:{server.server_port}", folder
        server.shutdown()


def write_topic(root, address):
    given = f"import pandas as pd\nfrom urllib.request import *\nname = urlopen('{address}/which.txt').read().decode()"
    answer = f"total = pd.read_csv('{address}/' + name).km.sum() # SOLUTION"
    write_bikes(root, [given, *question("q1", "Total?", answer)], CHECKS, "")


@pytest.fixture(scope="module")
def grade_stored(site, tmp_path_factory):
    root = tmp_path_factory.mktemp("stored")
    write_topic(root, site[0])
    assert sorted(store_downloads(root, "bikes").stored.values()) == [
        "downloads/rides.csv",
        "downloads/which.txt",
    ]
    with grading(open_course(root), "bikes") as grade:
        yield lambda code: grade({"bikes.ipynb": notebook("import pandas as pd, io, urllib.request", code)})


@pytest.mark.parametrize(
    "table",
    [
        "'{}/rides.csv'",
        "'{}/rides.csv'.replace('http:', 'https:')",
        "urllib.request.urlretrieve('{}/rides.csv')[0]",
        "io.StringIO(__import__('requests').get('{}/rides.csv').text)",
        "'rides.csv'",
    ],
)
def test_a_stored_download_is_answered_by_every_route(grade_stored, site, table):
    assert scores(grade_stored(f"total = pd.read_csv({table.format(site[0])}).km.sum()")) == {"q1": 1}


def test_any_other_is_refused_and_named_to_staff(grade_stored, site):
    result = grade_stored(f"total = pd.read_csv('{site[0]}/other.csv').km.sum()")
    assert (scores(result), for_staff(result)) == (
        {"q1": 0},
        [("missing_download", f"A download of {site[0]}/other.csv.")],
    )


def test_copies_can_come_from_a_folder_and_one_that_is_lacking_gets_a_remedy(site, tmp_path):
    (tmp_path / "copies").mkdir()
    (tmp_path / "copies/which.txt").write_text("absent.csv")
    write_topic(tmp_path / "course", site[0])
    stored, missing, _ = store_downloads(tmp_path / "course", "bikes", tmp_path / "copies")
    assert stored == {f"{site[0]}/which.txt": "downloads/which.txt"}
    remedy = missing[url := f"{site[0]}/absent.csv"]
    assert "Save it as reference/bikes/downloads/absent.csv" in remedy
    assert remedy.endswith(f'downloads: {{"{url}": "downloads/absent.csv"}}')
    (tmp_path / "course/reference/bikes/downloads/absent.csv").write_text("Saved, but not listed.")
    assert store_downloads(tmp_path / "course", "bikes", tmp_path / "copies").missing == {url: remedy}


def test_settings_are_found_however_their_heading_was_typed(site, tmp_path):
    answer = f"import pandas as pd\ntotal = pd.read_csv('{site[0]}/rides.csv').km.sum() # SOLUTION"
    cells = [("raw", "#  Assignment config\ntitle: Rides"), *question("q1", "Total?", answer)]
    write_bikes(tmp_path, cells, CHECKS, "")
    store_downloads(tmp_path, "bikes")
    topic = open_course(tmp_path).topic("bikes")
    assert (topic.title, list(topic.downloads.values())) == ("Rides", ["downloads/rides.csv"])


@pytest.mark.parametrize(
    "reply",
    [b"Content-Length: 9\r\n\r\nkm\n5\n", b"Transfer-Encoding: chunked\r\n\r\n9\r\nkm\n5\n"],
    ids=["with a length", "in chunks"],
)
def test_a_download_that_breaks_off_is_refused(reply):
    class BreaksOff(BaseHTTPRequestHandler):
        def do_GET(self):
            self.wfile.write(b"HTTP/1.1 200 OK\r\n" + reply)

    with HTTPServer(("127.0.0.1", 0), BreaksOff) as server:
        threading.Thread(target=server.handle_request, daemon=True).start()
        with pytest.raises(GraderError, match=r"only a part|IncompleteRead"):
            _fetched(f"http://localhost:{server.server_port}/rides.csv")


def test_a_url_may_have_spaces_and_accents(site):
    (site[1] / "vélo rides.csv").write_text("km")
    assert _fetched(f"{site[0]}/vélo rides.csv") == _fetched(f"{site[0]}/v%C3%A9lo%20rides.csv") == b"km"
