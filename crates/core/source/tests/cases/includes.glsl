// Comments may come before the version.
#version 450 core
#extension GL_known : enable
#pragma optimize(off)
#include "once.h"
#define HEADER <once.h>
#include HEADER
after __LINE__
#include "unclosed.h"
#include "missing.h"
never_reached
