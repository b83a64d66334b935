"""Storage with no ancillas and few CX. docs/compact-storage.md explains the method."""

from qsift.circuits.compact.search import compact_storage

__all__ = ["compact_storage"]
