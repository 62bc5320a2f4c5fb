"""A certificate for one run alone, which the scheduler, its workers and its client all demand."""

from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes, serialization
from cryptography.hazmat.primitives.asymmetric import ec
from distributed import Security

from arcbias.runtime.clusters.tls import Tls

_CLOCK_ERROR = timedelta(days=2)
"""Dask's own certificate is valid from the second it is made, which fails on a node that lags."""
_LIFETIME = timedelta(days=365)


def run_security(private_folder: Path | None = None) -> Security:
    """The keys stay in memory, unless workers elsewhere have to read them from a folder."""
    pems = dict(zip(("cert", "key"), _certificate_and_key(), strict=True))
    if private_folder:
        for kind, text in pems.items():
            (file := private_folder / f"{kind}.pem").write_text(text)
            pems[kind] = str(file)
    roles = ("client", "scheduler", "worker")
    keys = {f"tls_{role}_{kind}": pem for role in roles for kind, pem in pems.items()}
    return Tls(require_encryption=True, tls_ca_file=pems["cert"], **keys)


def _certificate_and_key() -> tuple[str, str]:
    key, now = ec.generate_private_key(ec.SECP256R1()), datetime.now(UTC)
    name = x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, "arcbias")])
    certificate = x509.CertificateBuilder(
        issuer_name=name,
        subject_name=name,
        public_key=key.public_key(),
        serial_number=x509.random_serial_number(),
        not_valid_before=(now - _CLOCK_ERROR).replace(tzinfo=None),
        not_valid_after=(now + _LIFETIME).replace(tzinfo=None),
    ).sign(key, hashes.SHA256())
    pem = serialization.Encoding.PEM
    secret = key.private_bytes(pem, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
    return certificate.public_bytes(pem).decode(), secret.decode()
