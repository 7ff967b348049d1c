"""The chart against a real kube-apiserver and etcd. There is no node, so no pod runs."""

import json
import ssl
from functools import partial

import pytest
import trustme

from tests.deploy.support import CHART, EVERYTHING, answers, render, running
from tests.support.ports import reserved_ports
from tests.support.tools import need, run

pytestmark = [pytest.mark.toolchain, pytest.mark.timeout(600)]

TOKEN = "only-for-this-test"
GROUPS = {
    "ServiceMonitor": "monitoring.coreos.com",
    "PrometheusRule": "monitoring.coreos.com",
    "HTTPRoute": "gateway.networking.k8s.io",
    "GRPCRoute": "gateway.networking.k8s.io",
}


@pytest.fixture(scope="module")
def cluster(tmp_path_factory):
    """A folder with a kubeconfig whose namespace enforces the "restricted" Pod Security Standard."""
    folder = tmp_path_factory.mktemp("cluster")
    etcd_port, peer_port, port = reserved_ports(3)
    etcd, peer, url = (
        f"http://127.0.0.1:{etcd_port}",
        f"http://127.0.0.1:{peer_port}",
        f"https://127.0.0.1:{port}",
    )
    authority, verify, pem = trustme.CA(), ssl.create_default_context(), folder / "server.pem"
    authority.configure_trust(verify)
    authority.cert_pem.write_to_path(folder / "ca.pem")
    authority.issue_cert("127.0.0.1").private_key_and_cert_chain_pem.write_to_path(pem)
    (folder / "tokens").write_text(f"{TOKEN},admin,1,system:masters\n")
    config = {
        "clusters": [{"name": "test", "cluster": {"server": url, "certificate-authority": "ca.pem"}}],
        "users": [{"name": "test", "user": {"token": TOKEN}}],
        "contexts": [{"name": "test", "context": {"cluster": "test", "user": "test", "namespace": "games"}}],
        "current-context": "test",
    }
    (folder / "kubeconfig").write_text(json.dumps(config))
    with (
        running(
            need("etcd"),
            f"--data-dir={folder}/etcd",
            f"--listen-client-urls={etcd}",
            f"--advertise-client-urls={etcd}",
            f"--listen-peer-urls={peer}",
            ready=answers(f"{etcd}/health"),
        ),
        running(
            need("kube-apiserver"),
            f"--etcd-servers={etcd}",
            "--bind-address=127.0.0.1",
            "--advertise-address=127.0.0.1",
            "--endpoint-reconciler-type=none",
            f"--secure-port={port}",
            f"--tls-cert-file={pem}",
            f"--tls-private-key-file={pem}",
            f"--token-auth-file={folder}/tokens",
            f"--service-account-issuer={url}",
            f"--service-account-key-file={pem}",
            f"--service-account-signing-key-file={pem}",
            "--service-cluster-ip-range=10.96.0.0/24",
            "--disable-admission-plugins=ServiceAccount",
            ready=answers(f"{url}/readyz", verify=verify, headers={"authorization": f"Bearer {TOKEN}"}),
        ),
    ):
        kubectl(folder, "create", "namespace", "games")
        kubectl(folder, "label", "namespace", "games", "pod-security.kubernetes.io/enforce=restricted")
        for kind, group in GROUPS.items():
            kubectl(folder, "create", "--filename=-", input=json.dumps(any_shape(kind, group)))
        kubectl(folder, "wait", "--for=condition=Established", "--timeout=120s", "--all", "crd")
        yield folder


def kubectl(cluster, *arguments, **options):
    here = f"--kubeconfig={cluster}/kubeconfig", f"--cache-dir={cluster}/cache"
    return run(need("kubectl"), *here, *arguments, **options)


def any_shape(kind, group):
    """Stands in for a definition that we do not ship. test_gateway.py checks the routes' fields."""
    plural = f"{kind.lower()}s"
    schema = {"openAPIV3Schema": {"type": "object", "x-kubernetes-preserve-unknown-fields": True}}
    return {
        "apiVersion": "apiextensions.k8s.io/v1",
        "kind": "CustomResourceDefinition",
        "metadata": {
            "name": f"{plural}.{group}",
            "annotations": {"api-approved.kubernetes.io": "unapproved, a test's stand-in"},
        },
        "spec": {
            "group": group,
            "scope": "Namespaced",
            "names": {"kind": kind, "plural": plural},
            "versions": [{"name": "v1", "served": True, "storage": True, "schema": schema}],
        },
    }


def dry_run(cluster, objects):
    listed = json.dumps({"apiVersion": "v1", "kind": "List", "items": objects})
    flags = "--dry-run=server", "--validate=strict", "--warnings-as-errors", "--filename=-"
    return kubectl(cluster, "create", *flags, input=listed).splitlines()


def pod_of(workload):
    """The pod that its controller would create, which is when Pod Security is enforced."""
    spec = workload["spec"]["template"]["spec"]
    claims = [claim["metadata"]["name"] for claim in workload["spec"].get("volumeClaimTemplates", [])]
    volumes = [{"name": name, "persistentVolumeClaim": {"claimName": name}} for name in claims]
    return {
        "apiVersion": "v1",
        "kind": "Pod",
        "metadata": workload["metadata"],
        "spec": {"volumes": volumes, **spec},
    }


@pytest.mark.parametrize("flags", [(), EVERYTHING], ids=["defaults", "everything"])
def test_the_api_server_accepts_every_object_and_pod(cluster, flags):
    objects = list(render(*flags).values())
    objects += [pod_of(each) for each in objects if "template" in each.get("spec", {})]
    assert len(dry_run(cluster, objects)) == len(objects)


def test_the_dry_run_refuses_an_unknown_field_and_a_lax_pod(cluster):
    deployment = render()["Deployment/facedown"]
    del deployment["spec"]["template"]["spec"]["securityContext"]
    with pytest.raises(AssertionError, match="violates PodSecurity"):
        dry_run(cluster, [pod_of(deployment)])
    deployment["spec"]["replica"] = 2
    with pytest.raises(AssertionError, match="unknown field"):
        dry_run(cluster, [deployment])


def test_one_command_installs_it_and_an_upgrade_keeps_the_redis_password(cluster):
    env = {"KUBECONFIG": f"{cluster}/kubeconfig", "HOME": str(cluster)}
    helm = partial(run, need("helm"), env=env)
    release = "a-release-with-the-longest-name-that-helm-will-accept"
    password = partial(
        kubectl,
        cluster,
        "get",
        "secret",
        "-l",
        "app.kubernetes.io/component=redis",
        "-o",
        "jsonpath={..password}",
    )
    assert "port-forward" in helm("install", release, CHART)
    first = password()
    helm("upgrade", release, CHART, "--set", "logLevel=debug")
    assert password() == first != ""
    helm("upgrade", release, CHART, *EVERYTHING)
    assert kubectl(cluster, "get", "statefulsets", "--output=name") == ""
    helm("uninstall", release)
