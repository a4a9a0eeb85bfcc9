"""The windows. They draw controls and call the API, and decide nothing about weights."""

from .findings import ResultsWindow
from .prune import PruneWindow
from .transfer import TransferWindow
from .validate import ValidateWindow

__all__ = ["PruneWindow", "ResultsWindow", "TransferWindow", "ValidateWindow"]
