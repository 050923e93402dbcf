"""Seeded damage to bytes and to JSON. Each case has a seed of its own, which a failure names."""

import json
import os
import signal
from random import Random

TIMES = int(os.environ.get("FUZZ_TIMES", "1"))
HANG_SECONDS = 20  # of the processor, for what takes milliseconds

BYTES = [b"\0", b"\x7f", b"\x80", b"\xff", b"\xff" * 4, b"\xff\xff\xff\x7f", b"\xc3", b"\xed\xa0\x80", b"\n"]
JSON = [*BYTES, *(bytes([mark]) for mark in b'{}[]",:\\-'), b"\\u0000", b"\\ud800", b"1e999999999", b"9" * 40]
NUMBERS = [0, 1, -1, 2**31, 2**53, 10**60, 1.5, 1e308]
TEXTS = ["", ".", "..", "../main.py", "/main.py", "a/", "a\n", "é👻", "\ud800", "\1" * 300, "1.0", "x" * 900]


def cases(number):
    """`FUZZ_TIMES=100` makes a long run of it."""
    return map(Case, range(number * TIMES))


class Case(Random):
    """Its luck. Entered, it names itself in a failure, and turns a hang into one."""

    def __init__(self, number):
        super().__init__(number)
        self.number = number

    def __enter__(self):
        self._before = signal.signal(signal.SIGVTALRM, _give_up)
        signal.setitimer(signal.ITIMER_VIRTUAL, HANG_SECONDS)

    def __exit__(self, _, error, __):
        signal.setitimer(signal.ITIMER_VIRTUAL, 0)
        signal.signal(signal.SIGVTALRM, self._before)
        if error:
            error.add_note(f"in fuzzing case {self.number}")

    def damaged(self, data, scraps=BYTES):
        data = bytearray(data)
        for _ in range(self.choice([1, 1, 1, 2, 3, 8])):
            start = self.randint(0, len(data))
            end = start + self.choice([0, 1, 1, 2, 4, 30])
            scrap = self.choice(scraps)
            match self.randrange(12):
                case 0:
                    del data[start:]
                case 1:
                    del data[start:end]
                case 2:
                    data[start:start] = data[start:end] * self.choice([1, 2, 50])
                case 3:
                    data[start:start] = scrap * self.choice([20, 300])
                case 4 | 5:
                    data[start:end] = bytes(byte ^ 1 << self.randrange(8) for byte in data[start:end])
                case 6:
                    data[start:end] = self.randbytes(end - start)
                case 7 | 8:
                    data[start : start + len(scrap)] = scrap
                case _:
                    data[start:end] = scrap
        return bytes(data)

    def twisted(self, value):
        """JSON's values, with one of them missing, doubled, nested, or of another size or type."""
        if isinstance(value, dict | list) and value and self.random() < 0.9:
            value = value.copy()
            key = self.choice(list(value) if isinstance(value, dict) else range(len(value)))
            if self.random() < 0.1:
                del value[key]
            else:
                value[key] = self.twisted(value[key])
            return value
        if self.random() < 0.6:
            if isinstance(value, str):
                return self.choice(["", "", value]) + self.choice(TEXTS)
            return value * self.choice([0, 2, 30]) if isinstance(value, list) else self.choice(NUMBERS)
        for _ in range(self.choice([0, 0, 1, 70])):
            value = self.choice([[value], {"a": value}, {"a": value}])
        return self.choice([value, value, None, True, self.choice(NUMBERS), self.choice(TEXTS)])

    def damaged_json(self, value):
        if self.random() < 0.3:
            return self.damaged(compact(value), JSON)
        return compact(self.twisted(value))

    def pieces(self, data):
        cuts = sorted(self.sample(range(len(data)), min(len(data), self.choice([0, 1, 3, 40]))))
        return [data[start:end] for start, end in zip([0, *cuts], [*cuts, len(data)], strict=True)]


def compact(value):
    return json.dumps(value, separators=(",", ":")).encode()


class Hang(BaseException):
    """Not an Exception, which a reader might take for a damaged file."""


def _give_up(*_):
    raise Hang
