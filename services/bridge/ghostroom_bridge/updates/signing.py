"""The room's own key. A device holds only the modulus, and checks a signature with one `pow`.

`cryptography` takes 8 MiB, so it is imported only once a key is used. In most rooms none ever is.
"""

from base64 import b64encode
from typing import Self


class SigningKey:
    def __init__(self, pem: bytes) -> None:
        from cryptography.hazmat.primitives import serialization
        from cryptography.hazmat.primitives.asymmetric import rsa

        self.pem = pem
        key = serialization.load_pem_private_key(pem, None)
        assert isinstance(key, rsa.RSAPrivateKey)
        self._key = key

    @classmethod
    def generate(cls) -> Self:
        from cryptography.hazmat.primitives import serialization
        from cryptography.hazmat.primitives.asymmetric import rsa

        key = rsa.generate_private_key(public_exponent=65537, key_size=2048)
        form = (serialization.Encoding.PEM, serialization.PrivateFormat.PKCS8, serialization.NoEncryption())
        return cls(key.private_bytes(*form))

    @property
    def public(self) -> str:
        """The `room_key` of a device's settings."""
        return f"{self._key.public_key().public_numbers().n:x}"

    def sign(self, manifest: bytes) -> str:
        from cryptography.hazmat.primitives import hashes
        from cryptography.hazmat.primitives.asymmetric import padding

        return b64encode(self._key.sign(manifest, padding.PKCS1v15(), hashes.SHA256())).decode()
