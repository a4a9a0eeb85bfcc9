// As in Maya, this header defines the version symbol, so only one file may include it.
#pragma once

#include "open_maya.h"

extern "C" {
char MApiVersion[] = "0";
}
