"""One MEL statement: `python("...")`, or a call of a command or of a one-line procedure."""

import json
import re
import shlex
from typing import Any

from stand_in import modules, plugins
from stand_in.session import session
from stand_in.ui.state import run_python, ui

_PYTHON_CALL = re.compile(r'python\s*\(\s*(".*")\s*\)', re.DOTALL)


def eval(script: str) -> Any:
    session.mel_log.append(script)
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
    """Maya finds a global procedure in the script of the same name."""
    for script in (folder / f"{name}.mel" for folder in modules.folders("scripts")):
        text = script.read_text(encoding="ascii") if script.is_file() else ""
        procedure = re.fullmatch(rf"global proc {name}\(\) {{(.*)}}\n", text)
        if procedure:
            return procedure.group(1)
    raise RuntimeError(f'Cannot find procedure "{name}".')
