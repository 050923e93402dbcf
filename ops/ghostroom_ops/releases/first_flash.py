"""What a new board's flash must hold, by path."""

import json
from collections.abc import Mapping
from pathlib import Path

import ghostroom_firmware
from ghostroom_bridge.updates.release import built_in
from ghostroom_shared.contracts.values import Model

FIRST_SLOT = "slot_a"


def first_flash(model: Model, settings: Mapping[str, object]) -> dict[str, bytes]:
    """In the order to copy them: the loader comes last, so that a new board starts nothing half copied."""
    app = built_in(model)
    state = {"slot": FIRST_SLOT, "version": app.version, "highest": 0}
    return {
        **{f"{FIRST_SLOT}/{path}": content for path, content in app.files.items()},
        "settings.json": json.dumps({"model": model, **settings}, ensure_ascii=False).encode(),
        "state.json": json.dumps(state | dict.fromkeys(("trial", "last", "download", "refused"))).encode(),
        "main.py": _loader().read_bytes(),
    }


def _loader() -> Path:
    package = Path(ghostroom_firmware.__file__).parent
    installed = package.with_name("ghostroom_firmware_main.py")  # a wheel cannot call it main.py
    return installed if installed.exists() else package.with_name("main.py")
