"""Two kinds of MEL statement: `python("...")`, and a call of a plug-in's command."""

import json
import re
import shlex
import sys
from typing import Any

from stand_in import plugins
from stand_in.session import session

_PYTHON_CALL = re.compile(r'python\s*\(\s*(".*")\s*\)', re.DOTALL)


def eval(script: str) -> Any:
    session.mel_log.append(script)
    statement = script.strip().rstrip(";")
    python_call = _PYTHON_CALL.fullmatch(statement)
    if python_call:
        exec(json.loads(python_call.group(1)), vars(sys.modules["__main__"]))
        return None
    name, *words = shlex.split(statement)
    if name not in plugins.commands:
        raise RuntimeError(f'Cannot find procedure "{name}".')
    return plugins.commands[name].call_from_mel(words)
