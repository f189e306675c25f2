"""Short names for the inputs of a computation. They are saved, so what goes into one must never change form."""

import hashlib
import json


def key_of(*parts: object) -> str:
    return hashlib.sha256(json.dumps(parts).encode()).hexdigest()[:32]
