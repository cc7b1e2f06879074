"""A timestamp authority for tests and vectors: `openssl ts` under a home-made root."""

import subprocess
from datetime import UTC, datetime, timedelta
from pathlib import Path

from cryptography import x509
from cryptography.hazmat.primitives import hashes
from cryptography.hazmat.primitives.asymmetric import ec
from cryptography.hazmat.primitives.serialization import Encoding, NoEncryption, PrivateFormat
from cryptography.x509.oid import ExtendedKeyUsageOID

_CONFIG = """[tsa]
default_tsa = local
[local]
serial = serial
signer_cert = signer.pem
signer_key = signer.key
signer_digest = sha256
default_policy = 2.999.1
digests = sha256
ess_cert_id_alg = sha256
"""
_YEAR = timedelta(days=365)


class LocalAuthority:
    """Its certificate is valid between two offsets from now. `root` is its root's file."""

    def __init__(
        self,
        folder: Path,
        name: str = "Example Time",
        valid: tuple[timedelta, timedelta] = (-_YEAR, _YEAR),
    ) -> None:
        self.folder, self.root, self.name = folder, folder / "root.pem", name
        self._root_key, self._key = (ec.generate_private_key(ec.SECP256R1()) for _ in range(2))
        folder.mkdir(parents=True)
        root = self._issue(f"{name} Root", self._root_key, (-10 * _YEAR, 10 * _YEAR))
        self._save("root.pem", root.add_extension(x509.BasicConstraints(True, None), True))
        for file, purpose in (
            ("signer.pem", ExtendedKeyUsageOID.TIME_STAMPING),
            ("website.pem", ExtendedKeyUsageOID.SERVER_AUTH),
        ):
            usage = x509.ExtendedKeyUsage([purpose])
            self._save(file, self._issue(name, self._key, valid).add_extension(usage, True))
        key = self._key.private_bytes(Encoding.PEM, PrivateFormat.PKCS8, NoEncryption())
        (folder / "signer.key").write_bytes(key)
        (folder / "serial").write_text("01\n")
        (folder / "tsa.cnf").write_text(_CONFIG)

    def reply(self, query: bytes, *options: str) -> bytes:
        (self.folder / "query").write_bytes(query)
        return self._openssl("ts", "-reply", "-config", "tsa.cnf", "-queryfile", "query", *options)

    def token(self, message: bytes) -> bytes:
        query = self._openssl("ts", "-query", "-sha256", "-cert", given=message)
        return self.reply(query, "-token_out")

    def token_from_a_website(self, message: bytes) -> bytes:
        """Signed under the same root, by a certificate that is not for timestamps."""
        der = ("-binary", "-inform", "DER")
        info = self._openssl("cms", "-verify", "-noverify", *der, given=self.token(message))
        signer = ("-signer", "website.pem", "-inkey", "signer.key")
        content = ("-nodetach", "-econtent_type", "id-smime-ct-TSTInfo", "-outform", "DER")
        return self._openssl("cms", "-sign", "-binary", *signer, *content, given=info)

    def _issue(
        self, name: str, key: ec.EllipticCurvePrivateKey, valid: tuple[timedelta, timedelta]
    ) -> x509.CertificateBuilder:
        start, end = (datetime.now(UTC) + offset for offset in valid)
        issuer, subject = (
            x509.Name([x509.NameAttribute(x509.NameOID.COMMON_NAME, text)])
            for text in (f"{self.name} Root", name)
        )
        serial = x509.random_serial_number()
        return x509.CertificateBuilder(issuer, subject, key.public_key(), serial, start, end)

    def _save(self, file: str, certificate: x509.CertificateBuilder) -> None:
        signed = certificate.sign(self._root_key, hashes.SHA256())
        (self.folder / file).write_bytes(signed.public_bytes(Encoding.PEM))

    def _openssl(self, *arguments: str, given: bytes = b"") -> bytes:
        command = ["openssl", *arguments]
        return subprocess.run(
            command, cwd=self.folder, input=given, capture_output=True, check=True
        ).stdout
