#version 320 es
layout(location = 0) in float scalar;
layout(location = 1) out float levels[];

void main() {
    levels[0] = 1;
    if (gl_InvocationID == 0) barrier();
    gl_out[gl_InvocationID].gl_PointSize = 1.0;
}
