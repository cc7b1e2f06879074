"""Enrol a simulated wearer, then seal and check an honest take and a replay. Needs `train`."""

import tempfile
from pathlib import Path

import f2seal
from f2seal_models import Subject, enroll

with tempfile.TemporaryDirectory() as name:
    folder = Path(name)
    Subject.built_in(0).write_folder(folder / "captures", seconds=20, takes=1)

    # The signer.
    identity = f2seal.create_identity("Newsdesk", passphrase="an example", home=folder / "signer")
    model = enroll(sorted(folder.glob("captures/enroll/*.wav")), wearer=identity.name)
    f2seal.register(identity, model).save(folder / "newsdesk.f2reg")
    takes = [folder / "captures" / case / "1.wav" for case in ("honest", "replay")]
    for take in takes:
        f2seal.seal(take, identity)

    # The checker, who has only the recordings and the registration.
    for take in takes:
        finding = f2seal.check(
            take, registrations=[folder / "newsdesk.f2reg"], home=folder / "checker"
        )
        print(f"{take.parent.name}: {finding.verdict}, speaker {finding.speaker.status}")
