"""What a room and Compose start their brokers with. People have no use for them."""

from pathlib import Path

from ghostroom_ops.commands.options import prepare


def embedded_broker(port: int) -> None:
    from ghostroom_ops.brokers.embedded import serve

    serve(port)


def mosquitto(config: Path) -> None:
    from ghostroom_ops.brokers.mosquitto import become_mosquitto

    become_mosquitto(config, prepare("mosquitto"))
