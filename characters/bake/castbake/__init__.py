"""Bakes the bundled characters from MakeHuman data. See docs/cast.md."""
