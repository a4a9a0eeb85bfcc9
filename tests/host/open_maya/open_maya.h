// The part of OpenMaya that the shim uses. build.rs makes the other <maya/...> headers lead here.
#pragma once

#include "commands.h"
#include "geometry.h"
#include "nodes.h"
#include "values.h"
