"""Does each message's signature hold? Run by another Python, since cwt needs an older cbor2."""

import json
import sys

import cbor2
from cwt import COSE, COSEKey, VerifyError


def holds(message):
    public = cbor2.loads(cbor2.loads(message).value[0])[4]
    key = COSEKey.new({1: 1, 2: public, 3: -19, -1: 6, -2: public})
    try:
        COSE.new().decode(message, key)
    except VerifyError:
        return False
    return True


if __name__ == "__main__":
    json.dump(
        {name: holds(bytes.fromhex(m)) for name, m in json.load(sys.stdin).items()}, sys.stdout
    )
