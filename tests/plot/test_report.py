"""The report, in a browser."""

import base64
import html
import json
import os
import re
import shutil
import subprocess
from xml.etree import ElementTree

import pytest

import consensus_graph as cg
from tests.export.samples import HOSTILE, hostile

CHROMIUM = shutil.which("chromium") or shutil.which("chromium-browser")
FLAGS = [
    *("--headless", "--disable-gpu", "--disable-quic", "--no-first-run", "--disable-sync"),
    *(
        "--disable-background-networking",
        "--disable-component-update",
        "--host-resolver-rules=MAP * ~NOTFOUND",
    ),
    *(["--no-sandbox"] if hasattr(os, "geteuid") and os.geteuid() == 0 else []),
]

# The page's policy reports whatever it blocks. The probe's own image shows that this is heard.
PROBE = """<script>
const seen = {errors: [], blocked: []};
addEventListener("error", event => seen.errors.push(event.message));
addEventListener("securitypolicyviolation", event => seen.blocked.push(event.blockedURI));
addEventListener("load", () => setTimeout(async () => {
  const graph = document.getElementById("graph");
  seen.tips = [];
  for (let curve = 1; curve < graph.data.length; curve++)
    for (let point = 0; point < graph.data[curve].hovertext.length; point++) {
      Plotly.Fx.hover(graph, [{curveNumber: curve, pointNumber: point}]);
      await new Promise(resolve => setTimeout(resolve, 100));
      seen.tips.push(graph.querySelector(".hovertext").textContent);
    }
  const span = () => graph.layout.xaxis.range[1] - graph.layout.xaxis.range[0], before = span();
  graph.querySelector('[data-title="Zoom in"]').click();
  new Image().src = "control.png";
  await new Promise(resolve => setTimeout(resolve, 500));
  Object.assign(seen, {
    zoom: before / span(),
    ran: window.ran ?? null,
    requests: performance.getEntriesByType("resource").map(entry => entry.name),
    links: [...document.querySelectorAll("a[href]")].map(link => link.href),
    images: [...document.images].map(image => image.naturalWidth),
    heading: document.querySelector("h1").textContent,
    cells: [...document.querySelectorAll("td")].map(cell => cell.textContent),
  });
  document.documentElement.innerHTML = "<pre></pre>";
  document.querySelector("pre").textContent = JSON.stringify(seen);
}, 100));
</script>"""


@pytest.fixture(scope="module")
def page(tmp_path_factory):
    path, truth = tmp_path_factory.mktemp("report") / "report.html", [0] * 4 + [1] * 4
    result = cg.consensus(hostile(), [2, 3], random_state=0)
    table = cg.compare(hostile(), 2, methods={HOSTILE[0]: "cspa"}, truth=truth, random_state=0)
    cg.plot.report(result, path, truth=truth, comparison=table, title=f"</title>{HOSTILE[0]}")
    return path


def test_the_figures_are_sound_images_with_names_as_text(page):
    sources = re.findall(
        r'<img class="\w+" alt="[^"]+" src="data:image/svg\+xml;base64,([^"]+)"', page.read_text("utf-8")
    )
    images = [ElementTree.fromstring(base64.b64decode(source)) for source in sources]
    assert len(images) == 10
    assert not any(element.tag.endswith("script") for image in images for element in image.iter())
    assert {HOSTILE[1], HOSTILE[5], HOSTILE[6]} <= set(images[0].itertext())
    assert "<dt>ARI with the truth</dt><dd>1.000</dd>" in page.read_text("utf-8")


@pytest.mark.skipif(not CHROMIUM, reason="needs Chromium")
def test_the_page_works_offline_and_runs_no_name(page, tmp_path):
    probed = tmp_path / "probed.html"
    probed.write_text(page.read_text("utf-8").replace("<title>", f"{PROBE}<title>", 1), "utf-8")
    command = [CHROMIUM, *FLAGS, f"--user-data-dir={tmp_path / 'profile'}", "--virtual-time-budget=20000"]
    dom = subprocess.run([*command, "--dump-dom", probed.as_uri()], capture_output=True, timeout=120).stdout
    seen = json.loads(html.unescape(re.search(r"<pre>(\{.*\})</pre>", dom.decode())[1]))

    assert (seen["errors"], seen["links"], seen["ran"]) == ([], [], None)
    assert len(seen["blocked"]) == 1
    assert all(request.endswith("control.png") for request in seen["requests"])
    assert len(seen["images"]) == 10
    assert all(seen["images"])
    assert seen["zoom"] > 1.5
    assert seen["heading"] == f"</title>{HOSTILE[0]}"
    assert set(HOSTILE[:3]) <= set(seen["cells"])
    assert len(seen["tips"]) == hostile().n_hyperedges
    for name in (f"{HOSTILE[0]}:{HOSTILE[1]}", f"{HOSTILE[2]}:{HOSTILE[5]}"):
        assert any(tip.startswith(name) for tip in seen["tips"])


def test_a_failed_report_leaves_the_old_one(tmp_path):
    (path := tmp_path / "report.html").write_text("old")
    with pytest.raises(ValueError, match="truth cannot be used"):
        cg.plot.report(cg.consensus(hostile(), 2), path, truth=[1])
    assert path.read_text() == "old"
