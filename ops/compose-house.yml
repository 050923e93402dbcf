# Leaves Mosquitto out, for a broker that the house has. Turn it on with this line in .env:
# COMPOSE_FILE=docker-compose.yml:ops/compose-house.yml

x-guest: &guest
  environment:
    GHOSTROOM_BROKER: ${GHOSTROOM_BROKER:?name the broker in .env, like mqtt://USER:PASSWORD@192.168.1.5:1883}
    GHOSTROOM_BROKER_ACCOUNTS: "false"
    GHOSTROOM_DEVICE_LISTENER: ""
    GHOSTROOM_DEVICE_PORT: ${GHOSTROOM_DEVICE_PORT:-}
  volumes: ["./certificates:/certificates:ro"]

services:
  mosquitto:
    profiles: [unused]
  rules: *guest
  deck: *guest
  scoring: *guest
  bridge: *guest
  dashboard: *guest
  ghostroom: *guest
  device-setup: *guest
