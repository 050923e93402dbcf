"""Everybody on the machine can read a process's arguments, but not its environment."""

import os
import sys
from contextlib import suppress
from dataclasses import replace

from ghostroom_shared.broker_address import BrokerAddress
from ghostroom_shared.settings.environment import ENV_PREFIX

OPTION = "--broker"


def hide_broker_password() -> None:
    """Starts this program over, in the same process, if its arguments hold one."""
    arguments = list(sys.orig_argv)
    if arguments[1 - len(sys.argv) :] != sys.argv[1:]:  # called from another program
        return
    password = None
    for place, argument in enumerate(arguments[1:], 1):
        joined = f"{OPTION}=" if argument.startswith(f"{OPTION}=") else ""
        if joined or arguments[place - 1] == OPTION:
            with suppress(ValueError):  # the command will say what is wrong with it
                address = BrokerAddress.parse(argument.removeprefix(joined).strip())
                if address.username and address.password and "\0" not in address.password:
                    password = address.password
                    arguments[place] = joined + replace(address, password=None).url()
    if password:
        os.execve(
            sys.executable,
            [sys.executable, *arguments[1:]],
            os.environ | {f"{ENV_PREFIX}BROKER_PASSWORD": password},
        )
