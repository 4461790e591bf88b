"""File names for numbered tables and figures."""

import re


def file_stem(kind: str, number: str, key: str) -> str:
    """As in table-S1-confusion. The number's prefix is the user's, and may hold anything."""
    return "-".join(re.findall(r"[A-Za-z0-9]+", f"{kind} {number[-20:]} {key[:60]}"))
