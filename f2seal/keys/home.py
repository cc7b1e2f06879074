"""The folder that holds a user's identity and registrations."""

import os
from pathlib import Path


def find_home(home: str | os.PathLike[str] | None = None) -> Path:
    """`home` if given, else F2SEAL_HOME, else the platform's data folder."""
    if chosen := home or os.environ.get("F2SEAL_HOME"):
        return Path(chosen)
    import platformdirs

    return platformdirs.user_data_path("f2seal", appauthor=False)
