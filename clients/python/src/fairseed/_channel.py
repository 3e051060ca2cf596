"""Opens a gRPC channel, by the same rules for TLS and tokens as the command line's."""

import ipaddress
import os
import re
from pathlib import Path

import grpc

StrPath = str | os.PathLike[str]

_PING_MS = 10_000  # A server that has vanished is noticed after twice this.
_ARGUMENTS = {
    "grpc.max_receive_message_length": -1,
    "grpc.service_config": '{"loadBalancingConfig": [{"round_robin": {}}]}',
    "grpc.initial_reconnect_backoff_ms": 200,
    "grpc.max_reconnect_backoff_ms": 1000,
    "grpc.dns_min_time_between_resolutions_ms": 5000,
    "grpc.keepalive_time_ms": _PING_MS,
    "grpc.keepalive_timeout_ms": _PING_MS,
    "grpc.http2.max_pings_without_data": 0,
}


def is_loopback(target: str) -> bool:
    for address in re.sub(r"^(dns:///|ipv4:|ipv6:)", "", target).split(","):
        host = re.sub(r":\d+$", "", address).strip("[]")
        try:
            if host != "localhost" and not ipaddress.ip_address(host).is_loopback:
                return False
        except ValueError:
            return False
    return True


def open_channel(
    server: str, ca: StrPath | None, cert: StrPath | None, key: StrPath | None, mesh: bool
) -> grpc.Channel:
    """Uses TLS unless the server is on loopback or in a mesh, and no TLS file is given."""
    if (cert is None) != (key is None):
        raise ValueError("tls_cert and tls_key must be given together")
    tls_files = [None if path is None else Path(path).read_bytes() for path in (ca, key, cert)]
    has_tls_files = tls_files != [None] * 3
    if mesh and has_tls_files:
        raise ValueError("mesh=True means no TLS, so it takes no TLS files")
    if has_tls_files or not (mesh or is_loopback(server)):
        credentials = grpc.ssl_channel_credentials(*tls_files)
        return grpc.secure_channel(server, credentials, list(_ARGUMENTS.items()))
    # A proxy that the environment names would see the token and the data unencrypted.
    return grpc.insecure_channel(server, [*_ARGUMENTS.items(), ("grpc.enable_http_proxy", 0)])


def token_metadata(token: str | None, token_file: StrPath | None) -> list[tuple[str, str]]:
    if token is not None and token_file is not None:
        raise ValueError("give token or token_file, not both")
    if token_file is not None:
        token = Path(token_file).read_text(encoding="utf-8-sig")
    elif token is None:
        token = os.environ.get("FAIRSEED_TOKEN")
        if not token:
            return []
    token = token.strip()
    # Checked here because gRPC's own complaint would print the token.
    if not re.fullmatch(r"[!-~]{16,1024}", token):
        raise ValueError("a token must be 16 to 1,024 ASCII characters, without spaces")
    return [("authorization", f"Bearer {token}")]
