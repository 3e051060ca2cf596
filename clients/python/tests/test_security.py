import pytest
from support import ROOT, run

import fairseed
from fairseed._channel import is_loopback


@pytest.fixture(scope="module")
def secrets(tmp_path_factory):
    folder = tmp_path_factory.mktemp("prepared")
    run(ROOT / "docker/prepare", folder)
    return folder / "secrets"


def tls_flags(secrets):
    return [f"--tls-cert={secrets}/public/tls.crt", f"--tls-key={secrets}/public/tls.key"]


def failure(server, **settings):
    with fairseed.Client(server, patience=0, **settings) as client:
        with pytest.raises(fairseed.Error) as caught:
            list(client.list_graphs())
    return caught.value


def test_tls_and_tokens(serve, secrets, tables, tmp_path, monkeypatch):
    access = tmp_path / "access.json"
    issue = ["fairseed", "token", f"--access={access}", "--tenant=acme"]
    (tmp_path / "ops.token").write_text(run(*issue, "--name=ops", "--scope=admin"))
    query_token = run(*issue, "--name=app", "--attributes=age")
    server = serve(f"--access={access}", *tls_flags(secrets)).address
    authority = secrets / "public/ca.crt"
    admin = fairseed.Client(server, tls_ca=authority, token_file=tmp_path / "ops.token")
    admin.upload_graph("town", *tables[:2])

    assert failure(server, tls_ca=authority).reason == "TOKEN_MISSING"
    assert failure(server, tls_ca=authority, token="x" * 20).reason == "TOKEN_INVALID"
    assert failure(server, token=query_token).code == "UNAVAILABLE"
    stranger = secrets / "internal/ca.crt"
    assert failure(server, tls_ca=stranger, token=query_token).code == "UNAVAILABLE"

    monkeypatch.setenv("FAIRSEED_TOKEN", query_token)
    app = fairseed.Client(server, tls_ca=authority)
    plan = app.find_fair_seeds("town", k=2, group_attributes="age")
    assert "65+" in plan._repr_html_()
    assert "ADMIN_REQUIRED" in plan._repr_html_()
    with pytest.raises(fairseed.Error, match="ATTRIBUTE_NOT_ALLOWED"):
        app.find_fair_seeds("town", k=2, group_attributes="language")
    with pytest.raises(fairseed.Error, match="ADMIN_REQUIRED"):
        app.upload_graph("town", tables[0])


def test_a_client_certificate(serve, secrets):
    server = serve(*tls_flags(secrets), f"--tls-client-ca={secrets}/internal/ca.crt").address
    authority = secrets / "public/ca.crt"
    own = {"tls_cert": secrets / "internal/tls.crt", "tls_key": secrets / "internal/tls.key"}
    assert list(fairseed.Client(server, tls_ca=authority, **own).list_graphs()) == []
    assert failure(server, tls_ca=authority).code == "UNAVAILABLE"


def test_an_address_that_is_not_known_as_loopback_gets_tls(serve):
    # The test's own plaintext server, under a spelling that the rule does not list.
    server = f"dns:{serve().address}"
    assert failure(server, token="x" * 20).code == "UNAVAILABLE"
    assert list(fairseed.Client(server, mesh=True).list_graphs()) == []


def test_which_addresses_are_loopback():
    for address in ("localhost:1", "127.8.0.1:1", "[::1]:1", "dns:///localhost:1"):
        assert is_loopback(address)
    for address in ("localhost.example:1", "127.0.0.1.example:1", "ipv4:127.0.0.1:1,192.0.2.1:1"):
        assert not is_loopback(address)


def test_plaintext_goes_through_no_proxy(serve, monkeypatch):
    server, proxy = serve(), serve()
    proxy.kill()
    monkeypatch.setenv("grpc_proxy", f"http://{proxy.address}")
    for name in ("no_proxy", "no_grpc_proxy"):
        monkeypatch.delenv(name, raising=False)
    assert list(fairseed.Client(server.address).list_graphs()) == []


def test_settings_that_make_no_sense(secrets):
    with pytest.raises(ValueError, match="together"):
        fairseed.Client(tls_cert=secrets / "public/tls.crt")
    with pytest.raises(ValueError, match="mesh"):
        fairseed.Client(mesh=True, tls_ca=secrets / "public/ca.crt")
    with pytest.raises(ValueError, match="without spaces") as caught:
        fairseed.Client(token="a secret that has\na line break")
    assert "secret" not in str(caught.value)
