#version 450
#include "odd #1 $.h"
void main() { gl_Position = vec4(max(float(gl_VertexIndex), 1.0)); }
