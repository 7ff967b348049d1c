"""The Facedown server."""
