name: ghostroom

x-service: &service
  build:
    context: .
    dockerfile: ops/Dockerfile
  restart: unless-stopped
  depends_on: [mosquitto]
  volumes: ["data:/data"]
  environment:
    GHOSTROOM_DEVICE_LISTENER: mqtt://mosquitto:8767
    GHOSTROOM_BROKER: mqtt://mosquitto
    # Each service logs in with a password of its own, which is made in the volume at the first start.
    GHOSTROOM_BROKER_ACCOUNTS: "true"
    # What the QR code shows. Unset, it is the address by which the TV opened the page.
    GHOSTROOM_PUBLIC_URL: ${GHOSTROOM_PUBLIC_URL:-}
    GHOSTROOM_ALLOWED_HOSTS: ${GHOSTROOM_ALLOWED_HOSTS:-}
    # The days and evenings of the history, such as Europe/Berlin.
    TZ: ${TZ:-UTC}

services:
  mosquitto:
    image: eclipse-mosquitto:2
    restart: unless-stopped
    # The bridge writes the services' hashed passwords, and a seed to which it then adds the devices.
    command:
      - sh
      - -ec
      - |
        until [ -s /room/broker/seed.json ] && [ -s /room/broker/passwords ]; do sleep 1; done
        install -o mosquitto -m 600 /room/broker/passwords /mosquitto/data/passwords
        install -o mosquitto -m 600 /mosquitto/config/mosquitto.acl /mosquitto/data/acl
        install -o mosquitto -m 600 /room/broker/seed.json /mosquitto/data/accounts.json
        exec mosquitto -c /mosquitto/config/mosquitto.conf
    volumes:
      - ./ops/mosquitto.conf:/mosquitto/config/mosquitto.conf:ro
      - ./ops/mosquitto.acl:/mosquitto/config/mosquitto.acl:ro
      - data:/room:ro
    ports: ["8767:8767"]
  rules:
    <<: *service
    command: [service, rules]
  deck:
    <<: *service
    command: [service, deck]
  scoring:
    <<: *service
    command: [service, scoring]
  bridge:
    <<: *service
    command: [service, bridge]
  dashboard:
    <<: *service
    command: [service, dashboard]
    ports: ["8765:8765"]
  device-setup:
    <<: *service
    profiles: [usb]
    restart: "no"
    entrypoint: [ghostroom, device, setup, --serial, /dev/ttyUSB0]
    devices: ["${GHOSTROOM_SERIAL:-/dev/ttyUSB0}:/dev/ttyUSB0"]
    group_add: [dialout]

volumes:
  data:
