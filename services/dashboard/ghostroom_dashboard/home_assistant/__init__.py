"""The room in Home Assistant, by MQTT discovery (docs/home-assistant.md). Imported only when it is on."""
