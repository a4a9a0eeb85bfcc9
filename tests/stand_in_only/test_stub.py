"""The type stub that mypy checks the Python package's calls against."""

import ast
import re
from pathlib import Path

from stand_in.session import session
from support.case import cmds

import skinsmith

from .switches import StandInTest


class Stub(StandInTest):
    def test_the_stub_has_exactly_the_commands_flags(self):
        session.unsure.help_flag_is_reserved = False
        stub = ast.parse(Path(skinsmith.__file__).with_name("_commands.pyi").read_text())
        functions = [each for each in stub.body if isinstance(each, ast.FunctionDef)]
        declared = {
            each.name: {"help", *(a.arg for a in each.args.kwonlyargs)} for each in functions
        }
        actual = {
            name: set(re.findall(r"^  -(\w+)", getattr(cmds, name)(hlp=True), re.MULTILINE))
            for name in cmds.pluginInfo("skinsmith", query=True, command=True)
        }
        self.assertEqual(declared, actual)
