"""How many test vectors each program agrees on.

tests/core/test_vectors.py compares them, and fails on any disagreement. This counts what it covers.
"""

import json
import os
import subprocess

from catalogue import CWT_PYTHON, ROOT
from markdown_tables import print_tables, table
from suite import passed

TESTS = (
    "test_check_gives_each_vectors_verdict_and_codes",
    "test_the_example_verifier_agrees_wherever_it_applies",
    "test_cwt_agrees_on_each_signature",
    "test_openssl_agrees_on_each_signature",
    "test_openssl_agrees_on_each_timestamp",
)
NO_TOKEN_FOR_OPENSSL = ("time-not-bytes.wav", "time-renewal-alone.wav")


def tables() -> dict[str, str]:
    os.environ["F2SEAL_CWT_PYTHON"] = CWT_PYTHON
    passed("core/test_vectors.py", *TESTS)
    vectors = json.loads((ROOT / "formats/vectors/cases/vectors.json").read_text())
    signed = sum(vector["signature"] is not None for vector in vectors)
    stamped = sum(
        vector.get("time", "claimed") != "claimed" and vector["file"] not in NO_TOKEN_FOR_OPENSSL
        for vector in vectors
    )
    cwt = _output(CWT_PYTHON, "-c", "import importlib.metadata as m; print(m.version('cwt'))")
    openssl = _output("openssl", "version").split()[1].rpartition(".")[0]
    counts = [
        ("`f2seal check`", "Verdict, codes, JSON Schema", len(vectors)),
        ("The example verifier", "Verdict", sum("roots" not in vector for vector in vectors)),
        (f"cwt {cwt}", "Signature", signed),
        (f"`openssl pkeyutl` {openssl}", "Signature", signed),
        (f"`openssl ts` {openssl}", "Whether the time is `stamped`", stamped),
    ]
    rows = [[program, compared, f"{count} of {count}"] for program, compared, count in counts]
    return {"vectors": table(["Program", "Compared", "Vectors that agree"], rows)}


def _output(*command: str) -> str:
    return subprocess.check_output(command, text=True).strip()


if __name__ == "__main__":
    print_tables(tables())
