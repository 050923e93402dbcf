"""The room in Home Assistant (docs/installing/home-assistant.md). Imported only when it is on."""
