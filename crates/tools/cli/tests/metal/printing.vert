// flags: --msl-version 3.2
#version 450
#extension GL_EXT_debug_printf : require
layout(location = 0) in vec2 place;

void main() { debugPrintfEXT("\"%d\" is 100%% at %1.2v2f??/\n", gl_VertexIndex, place); }
