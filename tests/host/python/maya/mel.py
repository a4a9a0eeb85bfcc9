"""One-line MEL procedures, or one statement: `python("...")`, a command or a procedure."""

from __future__ import annotations

import json
import re
import shlex
from typing import Any

from stand_in import modules, plugins
from stand_in.session import session
from stand_in.ui.state import run_python, ui

_PYTHON_CALL = re.compile(r'python\s*\(\s*(".*")\s*\)', re.DOTALL)
_PROCEDURE = re.compile(r"^global proc (\w+)\(\) {(.*)}$", re.MULTILINE)
_procedures: dict[str, str] = {}


def eval(script: str) -> Any:
    session.mel_log.append(script)
    if _PROCEDURE.match(script):
        _procedures.update(_PROCEDURE.findall(script))
        return None
    statement = script.strip().rstrip(";")
    python_call = _PYTHON_CALL.fullmatch(statement)
    if python_call:
        run_python(json.loads(python_call.group(1)))
        return None
    name, *words = shlex.split(statement)
    if name in plugins.commands:
        return plugins.commands[name].call_from_mel(words)
    if name in ui.runtime_commands:
        flags = ui.runtime_commands[name]
        return (run_python if flags["commandLanguage"] == "python" else eval)(flags["command"])
    return eval(_procedure_body(name))


def _procedure_body(name: str) -> str:
    """Maya looks for a procedure that it doesn't know in the script of the same name."""
    for script in (folder / f"{name}.mel" for folder in modules.folders("scripts")):
        if name not in _procedures and script.is_file():
            eval(script.read_text(encoding="ascii"))
    if name not in _procedures:
        raise RuntimeError(f'Cannot find procedure "{name}".')
    return _procedures[name]
