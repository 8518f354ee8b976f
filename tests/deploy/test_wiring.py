"""What an API server does not check: that the objects of an overlay fit each other."""

import re

import pytest

from tests.deploy.manifests import (
    BACKENDS,
    NAME,
    SERVICES,
    copy_overlays,
    kubernetes_program,
    run,
)

STORES = {
    "SNAPFIND_DATABASE_URL": 5432,
    "SNAPFIND_BLOBS_URL": 443,
    "SNAPFIND_REDIS_URL": 6379,
    "SNAPFIND_SEARCH_URL": 9200,
    "SNAPFIND_BROKER_URL": 6379,
}


def selects(selector, labels):
    expressions = selector.get("matchExpressions", [])
    assert all(each["operator"] == "In" for each in expressions)
    return selector.get("matchLabels", {}).items() <= labels.items() and all(
        labels.get(each["key"]) in each["values"] for each in expressions
    )


def lets(overlay, direction, pod, peer, port):
    """Whether `pod`'s policies pass TCP from or to `peer`; None is an address outside."""
    labels = {name: each["metadata"]["labels"] for name, each in overlay.pods.items()}
    policies = [
        policy["spec"]
        for policy in overlay.named("NetworkPolicy").values()
        if direction.title() in policy["spec"]["policyTypes"]
        and selects(policy["spec"]["podSelector"], labels[pod])
    ]

    def passes(rule):
        peers = rule.get("from") or rule.get("to")
        ranges = [range(p["port"], p.get("endPort", p["port"]) + 1) for p in rule.get("ports", [])]
        selectors = [each["podSelector"] for each in peers or [] if "podSelector" in each]
        known = not peers or (peer and any(selects(each, labels[peer]) for each in selectors))
        return known and (not ranges or any(port in ports for ports in ranges))

    return not policies or any(passes(r) for spec in policies for r in spec.get(direction, []))


def listening(overlay):
    """The (service, port) pairs of an overlay."""
    services = overlay.named("Service").items()
    return {(name, each["port"]) for name, service in services for each in service["spec"]["ports"]}


def test_each_service_has_a_scaler_a_budget_and_probes_of_its_own(overlay):
    for name in SERVICES:
        labels = overlay.pods[name]["metadata"]["labels"]
        budgets = overlay.named("PodDisruptionBudget").items()
        assert [key for key, it in budgets if selects(it["spec"]["selector"], labels)] == [name]
        scaler = overlay.named("HorizontalPodAutoscaler")[name]["spec"]
        assert scaler["scaleTargetRef"]["name"] == name
        # Each apply would otherwise undo the scaler's work.
        assert "replicas" not in overlay.named("Deployment")[name]["spec"]
        container = overlay.container(name)
        assert {"startupProbe", "livenessProbe", "readinessProbe"} <= container.keys()
        assert container["securityContext"]["readOnlyRootFilesystem"]


def test_the_gateway_finds_every_replica_of_each_backend(overlay):
    for name in BACKENDS:
        service = overlay.named("Service")[name]["spec"]
        port = overlay.variables(name)["SNAPFIND_GRPC_PORT"]
        assert (service["clusterIP"], service["selector"]) == ("None", {NAME: name})
        address = overlay.variables("gateway")[f"SNAPFIND_{name.upper()}_ADDRESS"]
        assert address == f"dns:///{name}:{port}"


@pytest.mark.parametrize("name", [*SERVICES, "migrate"])
def test_in_development_a_pod_reaches_the_hosts_in_its_variables_and_no_others(overlays, name):
    overlay = overlays["development"]
    named = re.findall(r"[/@](\w+):(\d+)", " ".join(overlay.variables(name).values()))
    assert {(host, int(port)) for host, port in named} <= listening(overlay)
    reached = {
        (host, port)
        for host, port in listening(overlay)
        if lets(overlay, "egress", name, host, port) and lets(overlay, "ingress", host, name, port)
    }
    hosts = {host for host, _ in named}
    assert reached == {(host, port) for host, port in listening(overlay) if host in hosts}


def test_in_production_a_pod_calls_out_only_to_its_stores(overlays):
    overlay = overlays["production"]
    for name in overlay.pods:
        needed = {port for variable, port in STORES.items() if variable in overlay.variables(name)}
        needed |= {443} if 9200 in needed else set()
        tried = {80, *STORES.values()}
        assert {port for port in tried if lets(overlay, "egress", name, None, port)} == needed


def test_from_outside_only_the_gateways_api_is_open(overlay):
    ports = {9090, *(port for _, port in listening(overlay)), 8080, 8081}
    open_ports = {
        (name, port)
        for name in overlay.pods
        for port in ports
        if lets(overlay, "ingress", name, None, port)
    }
    assert open_ports == {("gateway", 8080), ("gateway", 8081)}


def test_production_does_not_build_without_the_operators_secrets(tmp_path):
    production = copy_overlays(tmp_path) / "production"
    done = run(kubernetes_program("kubectl"), "kustomize", production)
    assert done.returncode == 1
    assert "secrets.env" in done.stderr
    assert not re.findall(r"(?m)^\w+=.+", (production / "secrets.env.example").read_text())
