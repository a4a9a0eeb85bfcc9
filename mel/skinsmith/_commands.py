"""The plug-in's commands. _commands.pyi lists their flags."""

from ._calls import command

skinsmithTransfer = command("skinsmithTransfer")
skinsmithPrune = command("skinsmithPrune")
skinsmithValidate = command("skinsmithValidate")
skinsmithMirror = command("skinsmithMirror")
skinsmithFix = command("skinsmithFix")
skinsmithInfluences = command("skinsmithInfluences")
