"""TLS to a broker. Its certificate and its name are always checked: no setting turns that off."""

import re
import ssl
from base64 import b64decode
from pathlib import Path

from ghostroom_shared.broker_address import BrokerAddress
from ghostroom_shared.problems import Problem

LARGEST_FILE = 2**21  # the system's whole bundle is a tenth of this
PEM = re.compile(rb"-----BEGIN CERTIFICATE-----([A-Za-z0-9+/=\s]+)-----END CERTIFICATE-----")


def tls_context(broker: BrokerAddress) -> ssl.SSLContext:
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT)
    context.verify_flags |= ssl.VERIFY_X509_PARTIAL_CHAIN  # so the file may hold an intermediate authority
    if broker.ca:
        _trust(context, broker.ca)
    else:
        context.load_default_certs()
    if broker.certificate:
        _identify(context, broker.certificate, broker.key)
    return context


def authorities_in(file: Path) -> list[bytes]:
    """As DER. The file is that, or PEM as any editor has saved it, with whatever stands around it."""
    content = _read(file, "GHOSTROOM_BROKER_CA")
    text = content.replace(b"\0", b"")  # which makes ASCII of UTF-16
    try:
        if text.count(b"-----BEGIN CERTIFICATE-----") != len(blocks := PEM.findall(text)):
            raise ValueError("cut short")
        found = [b64decode(block) for block in blocks] or [content]
        for each in found:
            ssl.SSLContext(ssl.PROTOCOL_TLS_CLIENT).load_verify_locations(cadata=each)
    except (ValueError, ssl.SSLError):
        if b"BEGIN CERTIFICATE-" in text:
            holds = "a damaged certificate"
        else:
            holds = "a private key" if b"PRIVATE KEY-" in text else "no certificate"
        raise Problem(
            f"GHOSTROOM_BROKER_CA names {file}, which holds {holds}; it needs the certificate of the "
            "authority that signed the broker's, often called ca.crt."
        ) from None
    return found


def _trust(context: ssl.SSLContext, file: Path) -> None:
    context.load_verify_locations(cadata=b"".join(authorities_in(file)))


def _identify(context: ssl.SSLContext, certificate: Path, key: Path | None) -> None:
    _read(certificate, "GHOSTROOM_BROKER_CERT")
    if key:
        _read(key, "GHOSTROOM_BROKER_KEY")
    try:
        context.load_cert_chain(certificate, key, password="")  # or OpenSSL would ask for one
    except ssl.SSLError:
        raise Problem(
            "GHOSTROOM_BROKER_CERT and GHOSTROOM_BROKER_KEY must name a certificate and its own key, "
            "both PEM, and the key without a passphrase."
        ) from None


def _read(file: Path, setting: str) -> bytes:
    try:
        with file.open("rb") as opened:
            return opened.read(LARGEST_FILE)
    except OSError as error:
        raise Problem(
            f"{setting} names {file}, which cannot be read ({error.strerror}); "
            "give the whole path of a file that the room's user may read."
        ) from None
