"""OpenMaya's calls. Each function is named for the C++ class and method that leads to it."""

from . import application, handles, nodes, shapes, skin_cluster

__all__ = ["application", "handles", "nodes", "shapes", "skin_cluster"]
