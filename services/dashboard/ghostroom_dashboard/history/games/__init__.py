from importlib import import_module

from ghostroom_dashboard.history.telling import Telling

NAMES = ["finger", "grab"]

TELLINGS: dict[str, Telling] = {name: import_module(f"{__name__}.{name}").TELLING for name in NAMES}
