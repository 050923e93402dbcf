"""Each setting is also an environment variable: `port` is `GHOSTROOM_PORT`."""

from ghostroom_shared.settings.fields import Settings
from ghostroom_shared.settings.loading import load_settings

__all__ = ["Settings", "load_settings"]
