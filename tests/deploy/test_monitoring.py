"""The alerts and the dashboard."""

import json
import re
from pathlib import Path

import pytest
import yaml
from google.rpc import code_pb2
from prometheus_client.parser import text_string_to_metric_families

from tests.deploy.support import CHART, EVERYTHING, render
from tests.support.people import connected, refused
from tests.support.servers import serve
from tests.support.tools import ROOT, need, run
from tests.support.transports import http_client

ALERTS_FILE = CHART / "monitoring/alerts.yaml"
UNIT_TESTS = Path(__file__).with_name("alerts_test.yaml")
ALERTS = yaml.safe_load(ALERTS_FILE.read_text())["groups"][0]["rules"]
DASHBOARD = json.loads((CHART / "monitoring/dashboard.json").read_text())
PANEL_QUERIES = [target["expr"] for panel in DASHBOARD["panels"] for target in panel["targets"]]
ADDED_BY_PROMETHEUS = {"job", "instance", "namespace"}


@pytest.fixture
async def exposition(redis):
    """Of a server that has taken a call and been refused one by its store."""
    with serve("--redis", redis.url) as server:
        async with connected(server, "rest") as api, http_client(server) as http:
            await api.create()
            redis.call("CONFIG", "SET", "maxmemory", 1)
            with refused("TRY_AGAIN"):
                await api.create()
            return (await http.get("/metrics")).text


def test_every_alert_has_a_unit_test_and_is_explained():
    names = {alert["alert"] for alert in ALERTS}
    assert set(re.findall(r"alertname: (\w+)", UNIT_TESTS.read_text())) == names
    assert set(re.findall(r"`(Facedown\w+)`", (ROOT / "docs/operate.md").read_text())) == names


@pytest.mark.toolchain  # The process_* metrics exist only on Linux.
def test_every_metric_and_label_in_a_query_is_one_that_a_server_exports(exposition):
    families = list(text_string_to_metric_families(exposition))
    labels = {"up": set()} | {sample.name: set(sample.labels) for each in families for sample in each.samples}
    for query in PANEL_QUERIES + [alert["expr"] for alert in ALERTS]:
        metrics = re.findall(r"(\w+)\{", query)
        assert metrics and set(metrics) <= labels.keys(), query
        used = re.findall(r'(\w+)=~?"', query) + re.findall(
            r"\w+", " ".join(re.findall(r"by \((.*?)\)", query))
        )
        assert set(used) <= ADDED_BY_PROMETHEUS.union(*(labels[metric] for metric in metrics)), query
        for codes in re.findall(r'code=~?"(.*?)"', query):
            assert set(codes.split("|")) <= set(code_pb2.Code.keys())
    ours = [family.name for family in families if family.name.startswith("facedown_")]
    assert [name for name in ours if name not in " ".join(PANEL_QUERIES)] == []


@pytest.mark.toolchain
def test_promtool_accepts_the_metrics(exposition):
    run(need("promtool"), "check", "metrics", input=exposition)


@pytest.mark.toolchain
def test_promtool_accepts_the_alerts_and_they_fire_when_they_should():
    run(need("promtool"), "check", "rules", "--lint-fatal", ALERTS_FILE)
    run(need("promtool"), "test", "rules", UNIT_TESTS)


@pytest.mark.toolchain
def test_promtool_accepts_the_dashboards_queries(tmp_path):
    queries = [query.replace("$__rate_interval", "1m") for query in PANEL_QUERIES]
    rules = [{"record": f"panel:{number}", "expr": query} for number, query in enumerate(queries)]
    (tmp_path / "rules.yaml").write_text(yaml.safe_dump({"groups": [{"name": "panels", "rules": rules}]}))
    run(need("promtool"), "check", "rules", tmp_path / "rules.yaml")


@pytest.mark.toolchain
def test_the_chart_ships_both_unchanged_and_scrapes_the_replicas_as_their_job():
    objects = render(*EVERYTHING)
    assert objects["PrometheusRule/facedown"]["spec"]["groups"][0]["rules"] == ALERTS
    assert json.loads(objects["ConfigMap/facedown-dashboard"]["data"]["facedown.json"]) == DASHBOARD
    monitor, labels = (
        objects["ServiceMonitor/facedown"]["spec"],
        objects["Service/facedown"]["metadata"]["labels"],
    )
    assert monitor["selector"]["matchLabels"].items() <= labels.items()
    assert labels[monitor["jobLabel"]] == "facedown"
