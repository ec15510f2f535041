"""The release, which every result records."""

VERSION = "0.4.0"
