"""What the release offered, and this tree takes away on purpose. Empty it at each release."""

BREAKS = {
    "`python -m facedown_engine.kit`": ["python -m facedown_engine.kit"],
    "`FACEDOWN_GAME`": [f"facedown {name} argument 1 reads FACEDOWN_GAME" for name in ("demo", "play")],
}
"""The words by which CHANGELOG.md names each break, and the facts of surface.py that it ends."""

ENDED = {fact for facts in BREAKS.values() for fact in facts}
