"""c2pa-python as a command, doing no more than the job needs.

python peers_c2pa.py verify FILE...
python peers_c2pa.py sign CHAIN.pem KEY.pem SOURCE TARGET [SOURCE TARGET]...
"""

import sys

import c2pa

MANIFEST = {
    "claim_generator_info": [{"name": "benchmark"}],
    "assertions": [
        {
            "label": "c2pa.actions",
            "data": {
                "actions": [
                    {
                        "action": "c2pa.created",
                        "digitalSourceType": (
                            "http://cv.iptc.org/newscodes/digitalsourcetype/digitalCapture"
                        ),
                    }
                ]
            },
        }
    ],
}


def verify(*paths: str) -> None:
    for path in paths:
        with c2pa.Reader(path) as reader:
            if reader.get_validation_state() not in ("Valid", "Trusted"):
                sys.exit(f"{path} did not verify")


def sign(chain: str, key: str, *paths: str) -> None:
    with open(chain, "rb") as certificates, open(key, "rb") as secret:  # noqa: PTH123
        info = c2pa.C2paSignerInfo(b"ed25519", certificates.read(), secret.read(), None)
    with c2pa.Signer.from_info(info) as signer:
        for source, target in zip(paths[::2], paths[1::2], strict=True):
            with c2pa.Builder(MANIFEST) as builder:
                builder.sign_file(source, target, signer)


if __name__ == "__main__":
    (sign if sys.argv[1] == "sign" else verify)(*sys.argv[2:])
