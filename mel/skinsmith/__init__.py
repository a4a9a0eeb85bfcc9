"""Skin weight transfer, pruning and validation for Maya. docs/python.md is the guide."""

from . import windows
from ._calls import SkinsmithError
from .api import catalogue, influences, prune, transfer, validate

__all__ = [
    "SkinsmithError",
    "catalogue",
    "influences",
    "prune",
    "prune_window",
    "results_window",
    "transfer",
    "transfer_window",
    "validate",
    "validate_window",
]


def transfer_window() -> None:
    """Opens the Transfer Weights window."""
    windows.TransferWindow.show()


def prune_window() -> None:
    """Opens the Prune Weights window."""
    windows.PruneWindow.show()


def validate_window() -> None:
    """Opens the options of Validate Character."""
    windows.ValidateWindow.show()


def results_window() -> None:
    """Validates with the saved options, and shows the results."""
    windows.ResultsWindow.validate()
