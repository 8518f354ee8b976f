"""The alert rules and Prometheus's configuration, under promtool."""

import yaml

from tests.deploy.manifests import MONITORING, ROOT, output
from tests.deploy.promtool import find_promtool


def test_the_rules_pass_their_unit_tests():
    assert "SUCCESS" in output(find_promtool(), "test", "rules", MONITORING / "alerts.test.yaml")


def test_prometheus_accepts_the_configuration_for_compose():
    config = MONITORING / "prometheus-compose.yaml"
    assert "rules found" in output(find_promtool(), "check", "config", config)


def test_every_alert_is_documented_and_tested_both_firing_and_quiet():
    (group,) = yaml.safe_load((MONITORING / "alerts.yaml").read_text())["groups"]
    alerts = {rule["alert"] for rule in group["rules"] if "alert" in rule}
    tests = yaml.safe_load((MONITORING / "alerts.test.yaml").read_text())["tests"]
    cases = {
        (it["alertname"], bool(it["exp_alerts"])) for t in tests for it in t["alert_rule_test"]
    }
    assert cases == {(alert, fires) for alert in alerts for fires in (True, False)}
    page = (ROOT / "docs" / "monitoring.md").read_text()
    assert [alert for alert in alerts if f"`{alert}`" not in page] == []
