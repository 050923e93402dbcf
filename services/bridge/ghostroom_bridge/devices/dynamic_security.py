"""The language of Mosquitto's dynamic-security plugin, and the bridge's own account with it."""

import hashlib
import json
from collections.abc import Mapping
from pathlib import Path

from ghostroom_shared.contracts.values import JsonObject
from ghostroom_shared.passwords import FOLDER, ITERATIONS, password_of, salted
from ghostroom_shared.private_files import write_privately
from ghostroom_shared.topics import FROM_DEVICE, TO_DEVICE

CONTROL = "$CONTROL/dynamic-security/v1"
RESPONSE = f"{CONTROL}/response"
ADMIN = "ghostroom-bridge"


def admin_password(data_dir: Path) -> str:
    """Made once. It is not in the database, so that bringing back an old one cannot lock the bridge out."""
    return password_of(data_dir, "admin")


def write_seed(data_dir: Path, name: str) -> Path:
    """The file that the plugin starts from: it lets in the bridge, and nobody else."""
    salt, digest = salted(admin_password(data_dir))
    seed = {
        "defaultACLAccess": {
            "publishClientSend": False,
            "publishClientReceive": False,
            "subscribe": False,
            "unsubscribe": True,
        },
        "roles": [_role(ADMIN, CONTROL, RESPONSE)],
        "clients": [
            {
                "username": ADMIN,
                "password": digest,
                "salt": salt,
                "iterations": ITERATIONS,
                "roles": [{"rolename": ADMIN}],
            }
        ],
    }
    file = data_dir / FOLDER / name
    write_privately(file, json.dumps(seed))
    return file


def corrections(labels: Mapping[str, str], passwords: Mapping[str, str]) -> list[JsonObject]:
    """The commands that turn the broker's accounts, known by their labels, into the wanted ones.

    An account that is right is left alone, since any change to it disconnects its device.
    """
    right = {unit for unit, password in passwords.items() if labels.get(unit) == _label(password)}
    commands: list[JsonObject] = []
    for unit in sorted({*labels, *passwords} - right - {ADMIN}):
        commands += [
            {"command": "deleteClient", "username": unit},
            {"command": "deleteRole", "rolename": unit},
        ]
        if unit in passwords:
            commands += [
                # A role each, because Mosquitto 2.0 cannot put the user name into a topic here.
                {"command": "createRole", **_role(unit, FROM_DEVICE.path(unit), TO_DEVICE.path(unit))},
                {
                    "command": "createClient",
                    "username": unit,
                    "clientid": unit,  # or it could log in under another client's id, and so cut that off
                    "password": passwords[unit],
                    "textname": _label(passwords[unit]),
                    "roles": [{"rolename": unit}],
                },
            ]
    return commands


def _label(password: str) -> str:
    """The plugin never tells a password, so this is how an outdated one is recognised."""
    return hashlib.sha256(password.encode()).hexdigest()[:16]


def _role(name: str, says: str, hears: str) -> JsonObject:
    rights = {"publishClientSend": says, "subscribeLiteral": hears, "publishClientReceive": hears}
    return {
        "rolename": name,
        "acls": [{"acltype": kind, "topic": topic, "allow": True} for kind, topic in rights.items()],
    }
