import hashlib
import secrets

COST = (2**14, 8, 5)  # scrypt's N, r and p: 16 MiB, which a Raspberry Pi can spare


def hashed(secret: str, salt: str | None = None, cost: tuple[int, ...] | None = None) -> str:
    """With its cost, so that a later release can raise that and still read this."""
    salt = salt or secrets.token_hex(16)
    n, r, p = cost or COST
    digest = hashlib.scrypt(secret.encode(), salt=bytes.fromhex(salt), n=n, r=r, p=p, dklen=32)
    return f"scrypt${n}${r}${p}${salt}${digest.hex()}"


def matches(secret: str, stored: str) -> bool:
    _, *cost, salt, _ = stored.split("$")
    return secrets.compare_digest(hashed(secret, salt, tuple(map(int, cost))), stored)
