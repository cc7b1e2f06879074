"""How much sound each fault costs a take, as tests/recorder/test_faults.py measures it."""

import re

from markdown_tables import print_tables, table
from suite import passed

FAULTS = {
    "`kill -9`, at 20 random moments": [
        "test_a_kill_at_twenty_random_moments_loses_under_two_seconds"
    ],
    "Full disk, of what would have fitted": ["test_a_full_disk_leaves_all_that_fitted"],
    "Device unplugged or stalled": [
        "test_a_device_that_stalls_for_good_ends_the_take_and_seals_it",
        "test_a_device_that_is_unplugged_ends_the_take_and_seals_it",
    ],
}
_LOSS = re.compile(r"(?:lost|lost at most|of WAV,|;) (-?\d+\.\d+) s")


def tables() -> dict[str, str]:
    rows = []
    for fault, tests in FAULTS.items():
        losses_s = map(float, _LOSS.findall(passed("recorder/test_faults.py", *tests)))
        rows.append([fault, f"{max(losses_s):.2f} s"])
    return {"recorder-losses": table(["Fault (simulated)", "Most sound lost"], rows)}


if __name__ == "__main__":
    print_tables(tables())
