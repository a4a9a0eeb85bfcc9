"""Each module in this package adds the commands in its `__all__`. Flags go by their long names."""

import importlib
import pkgutil
from typing import Any, Callable

from stand_in import plugins as _plugins

for _found in pkgutil.iter_modules(__path__):
    _family = importlib.import_module(f"{__name__}.{_found.name}")
    globals().update({name: getattr(_family, name) for name in _family.__all__})


def __getattr__(name: str) -> Callable[..., Any]:
    if name not in _plugins.commands:
        raise AttributeError(f"module 'maya.cmds' has no attribute '{name}'")
    return _plugins.commands[name].call_from_python
