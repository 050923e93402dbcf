"""Plain HTML forms."""

import re
from typing import Annotated
from urllib.parse import parse_qsl

from fastapi import Depends, HTTPException, Request
from starlette.requests import ClientDisconnect

from ghostroom_dashboard.limits import LONGEST_FORM
from ghostroom_shared.network import is_loopback

FORWARDING = ("forwarded", "x-forwarded-", "x-real-ip", "via")
LOCAL_PATH = re.compile(r"/(?!/)[!-\[\]-~]{0,500}")  # browsers read \ as /, and skip tabs and line ends


def local_path(wanted: str) -> str:
    return wanted if LOCAL_PATH.fullmatch(wanted) else "/"


def is_from_own_machine(request: Request) -> bool:
    """A proxy on this machine makes everybody's peer loopback, and so does a name that is rebound to it."""
    host = re.sub(r":\d+$", "", request.headers.get("host", "")).strip("[]")
    return (
        request.client is not None
        and is_loopback(request.client.host)
        and is_loopback(host)
        and not any(name.startswith(FORWARDING) for name in request.headers)
    )


async def _form(request: Request) -> dict[str, str]:
    body = b""
    try:
        async for chunk in request.stream():
            body += chunk
            if len(body) > LONGEST_FORM:
                raise HTTPException(413, "That form is too long.")
    except ClientDisconnect:
        raise HTTPException(400, "That form did not arrive whole.") from None
    return {name: value.strip() for name, value in parse_qsl(body.decode(errors="replace"))}


Form = Annotated[dict[str, str], Depends(_form)]
