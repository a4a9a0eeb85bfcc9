"""The stand-in's `maya` package. docs/stand-in.md describes it."""
