"""The passwords of the room's own broker. Whoever first needs one makes it, so none has to be backed up."""

import fcntl
import hashlib
import os
import re
import secrets
from base64 import b64encode
from pathlib import Path

from ghostroom_shared.private_files import make_private, write_privately
from ghostroom_shared.rights import RIGHTS

FOLDER = "broker"  # in the data folder
ITERATIONS = 101  # Mosquitto's own figure; stretching adds nothing to a random password


def password_of(data_dir: Path, account: str) -> str:
    file = data_dir / FOLDER / f"{account}.password"
    file.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
    folder = os.open(file.parent, os.O_RDONLY)
    try:
        fcntl.flock(folder, fcntl.LOCK_EX)  # under Compose, two services may be the first at once
        if not (file.exists() and re.fullmatch(rb"[0-9a-f]{48}", file.read_bytes())):
            write_privately(file, secrets.token_hex(24))
        make_private(file)
        return file.read_text()
    finally:
        os.close(folder)


def salted(password: str) -> tuple[str, str]:
    """The salt and the hash as Mosquitto keeps them. Always the same, so that its files need no rewriting."""
    salt = hashlib.sha256(password.encode()).digest()[:12]
    digest = hashlib.pbkdf2_hmac("sha512", password.encode(), salt, ITERATIONS)
    return b64encode(salt).decode(), b64encode(digest).decode()


def write_password_file(data_dir: Path) -> Path:
    """As `mosquitto_passwd` would, which is not always installed and takes passwords as arguments."""
    hashes = {account: "$".join(salted(password_of(data_dir, account))) for account in RIGHTS}
    file = data_dir / FOLDER / "passwords"
    write_privately(file, "".join(f"{name}:$7${ITERATIONS}${hashed}\n" for name, hashed in hashes.items()))
    return file
