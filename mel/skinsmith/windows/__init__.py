"""The windows. They draw controls and call the API, and decide nothing about weights."""

from .findings import ResultsWindow
from .mirror import MirrorWindow
from .prune import PruneWindow
from .transfer import TransferWindow
from .validate import ValidateWindow

__all__ = ["MirrorWindow", "PruneWindow", "ResultsWindow", "TransferWindow", "ValidateWindow"]
