"""The honest case and the four attacks of the F²Key paper."""

from enum import StrEnum


class Case(StrEnum):
    HONEST = "honest"
    REPLAY = "replay"  # the wearer's speech, played at a headset on a still face
    DUB = "dub"  # played over the wearer saying something else
    HYBRID = "hybrid"  # played over another person who mouths the same words in time
    IMPOSTOR = "impostor"  # another person wears the headset and speaks


ENROLMENT_FOLDER = "enroll"  # beside a folder named for each case
