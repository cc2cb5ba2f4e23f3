"""The page's main tasks in Firefox, driven over WebDriver BiDi, which it speaks by itself."""

import base64
import io
import json
import re
import shutil
import subprocess
import time
from itertools import count

import pytest
from PIL import Image
from websockets.sync.client import connect

ENTER, RIGHT = "\ue007", "\ue014"
# So that the browser makes no requests of its own.
PREFERENCES = {
    "network.dns.disabled": True,
    "network.captive-portal-service.enabled": False,
    "network.connectivity-service.enabled": False,
    "network.proxy.type": 0,
}


class Firefox:
    def __init__(self, socket):
        self.socket, self.ids, self.errors = socket, count(1), []
        self.send("session.new", capabilities={})
        self.send("session.subscribe", events=["log.entryAdded"])
        self.context = self.send("browsingContext.create", type="tab")["context"]

    def send(self, method, **params):
        self.socket.send(json.dumps({"id": next(self.ids), "method": method, "params": params}))
        while (reply := json.loads(self.socket.recv(60)))["type"] == "event":
            self.errors.append(reply["params"]["text"])
        assert reply["type"] == "success", reply
        return reply["result"]

    def tab(self, method, **params):
        return self.send(method, context=self.context, **params)

    def open(self, path, view=""):
        for url in ("about:blank", f"{path.as_uri()}#{view}"):
            self.tab("browsingContext.navigate", url=url, wait="complete")

    def value(self, expression):
        wrapped = f"(async () => JSON.stringify(await ({expression}) ?? null))()"
        target = {"context": self.context}
        reply = self.send("script.evaluate", expression=wrapped, target=target, awaitPromise=True)
        assert reply["type"] == "success", reply
        return json.loads(reply["result"]["value"])

    def of(self, selector, member):
        return self.value(f"document.querySelector({json.dumps(selector)}).{member}")

    def keys(self, keys):
        actions = [{"type": kind, "value": key} for key in keys for kind in ("keyDown", "keyUp")]
        self.tab("input.performActions", actions=[{"type": "key", "id": "k", "actions": actions}])

    def drag(self, start, end):
        moves = [{"type": "pointerMove", "x": round(x), "y": round(y)} for x, y in (start, end)]
        down, up = ({"type": kind, "button": 0} for kind in ("pointerDown", "pointerUp"))
        mouse = {"type": "pointer", "id": "m", "actions": [moves[0], down, moves[1], up]}
        self.tab("input.performActions", actions=[mouse])

    def wait_for_range(self, text):
        deadline = time.monotonic() + 20
        while self.of("#range", "value") != text:
            assert time.monotonic() < deadline
            time.sleep(0.05)


@pytest.fixture(scope="module")
def started(tmp_path_factory):
    if not (program := shutil.which("firefox-esr") or shutil.which("firefox")):
        pytest.skip("needs firefox-esr or firefox on PATH")
    profile = tmp_path_factory.mktemp("firefox")
    lines = (f'user_pref("{name}", {json.dumps(value)});\n' for name, value in PREFERENCES.items())
    (profile / "user.js").write_text("".join(lines))
    command = [program, "--headless", "--profile", profile, "--remote-debugging-port", "0"]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            address = next(m[0] for line in process.stderr if (m := re.search(r"ws://\S+", line)))
            with connect(f"{address}/session", max_size=None, proxy=None) as socket:
                yield Firefox(socket)
        finally:
            process.terminate()


@pytest.fixture
def firefox(started):
    yield started
    assert started.errors == []


def test_a_typed_range_survives_reload_and_back(firefox, long_report):
    firefox.open(long_report)
    assert firefox.value("document.querySelectorAll('#explore .canvas svg').length") == 6
    for text in ("300-600", "1-100"):
        firefox.of("#range", "focus()")
        firefox.of("#range", "select()")
        firefox.keys(text + ENTER)
    firefox.tab("browsingContext.reload", wait="complete")
    assert firefox.of("#range", "value") == "1-100"
    firefox.value("history.back()")
    firefox.wait_for_range("300-600")
    assert "300\N{EN DASH}600" in firefox.of(".structure svg", "textContent")


def test_dragging_chooses_a_range(firefox, long_report):
    firefox.open(long_report, "at=explore")
    box = firefox.of(".overview svg", "getBoundingClientRect()")
    y = box["y"] + box["height"] / 2
    firefox.drag(*((box["x"] + share * box["width"], y) for share in (0.4, 0.6)))
    first, last = map(int, firefox.of("#range", "value").split("-"))
    assert 250 < first < 350 < 450 < last < 550


def test_the_keyboard_picks_a_helix_and_shows_its_row(firefox, report):
    firefox.open(report)
    firefox.of(".arcs .canvas", "focus()")
    firefox.keys(RIGHT * 2 + ENTER)
    assert firefox.value("location.hash") == "#mark=helix-2"
    assert (
        0
        < firefox.of("#helices .marked", "getBoundingClientRect().y")
        < firefox.value("innerHeight")
    )


def test_a_png_is_drawn_and_carries_its_resolution(firefox, report):
    firefox.open(report)
    content = firefox.value(
        "asPng(document.querySelector('.structure')).then((png) => png.arrayBuffer())"
        ".then((buffer) => [...new Uint8Array(buffer)])"
    )
    with Image.open(io.BytesIO(bytes(content))) as png:
        assert png.info["dpi"] == pytest.approx((300, 300), abs=0.01)
        assert len(png.getcolors(2**24)) > 20


def test_printing_keeps_the_dot_brackets(firefox, report, two_states):
    if not shutil.which("pdftotext"):
        pytest.skip("needs pdftotext, of Poppler, on PATH")
    firefox.open(report)
    pdf = base64.b64decode(firefox.tab("browsingContext.print")["data"])
    text = subprocess.check_output(["pdftotext", "-layout", "-", "-"], input=pdf).decode()
    lines = re.findall(r"^\s*B ([][().]+)$", text, re.M)
    assert "".join(lines) == two_states.structures[1].dot_bracket
