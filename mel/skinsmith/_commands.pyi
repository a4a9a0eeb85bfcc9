# None, False and an empty list each leave the flag out. Each command returns its JSON, decoded.

from typing import Any

def skinsmithTransfer(
    *objects: str,
    source: list[str] = ...,
    target: list[str] = ...,
    toParent: bool = ...,
    percent: float | None = ...,
    value: float | None = ...,
    distribution: str = ...,
    softRadius: float | None = ...,
    keepCap: bool = ...,
    maxInfluences: int | None = ...,
    dryRun: bool = ...,
    ignoreLocks: bool = ...,
    force: bool = ...,
    skinCluster: str | None = ...,
    wholeScene: bool = ...,
    allSkins: bool = ...,
) -> Any: ...
def skinsmithPrune(
    *objects: str,
    maxInfluences: int | None = ...,
    minWeight: float = ...,
    fitWeights: bool = ...,
    frameRange: tuple[float, float] | None = ...,
    profile: str | None = ...,
    tolerance: list[tuple[str, float]] = ...,
    dryRun: bool = ...,
    ignoreLocks: bool = ...,
    force: bool = ...,
    skinCluster: str | None = ...,
    wholeScene: bool = ...,
    allSkins: bool = ...,
) -> Any: ...
def skinsmithValidate(
    *objects: str,
    maxInfluences: int | None = ...,
    profile: str | None = ...,
    tolerance: list[tuple[str, float]] = ...,
    only: list[str] = ...,
    skip: list[str] = ...,
    catalogue: bool = ...,
    skinCluster: str | None = ...,
    wholeScene: bool = ...,
    allSkins: bool = ...,
) -> Any: ...
def skinsmithMirror(
    *objects: str,
    fromSide: str = ...,
    maxInfluences: int | None = ...,
    profile: str | None = ...,
    tolerance: list[tuple[str, float]] = ...,
    dryRun: bool = ...,
    ignoreLocks: bool = ...,
    force: bool = ...,
    skinCluster: str | None = ...,
    wholeScene: bool = ...,
    allSkins: bool = ...,
) -> Any: ...
def skinsmithFix(
    *objects: str,
    only: list[str] = ...,
    skip: list[str] = ...,
    fromSide: str = ...,
    maxInfluences: int | None = ...,
    profile: str | None = ...,
    tolerance: list[tuple[str, float]] = ...,
    dryRun: bool = ...,
    ignoreLocks: bool = ...,
    force: bool = ...,
    skinCluster: str | None = ...,
    wholeScene: bool = ...,
    allSkins: bool = ...,
) -> Any: ...
def skinsmithInfluences(
    *objects: str,
    namesOnly: bool = ...,
    skinCluster: str | None = ...,
    wholeScene: bool = ...,
    allSkins: bool = ...,
) -> Any: ...
