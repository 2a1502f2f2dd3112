#version 450
layout(location = 0) uniform vec4 pair[2];
layout(location = 1) uniform vec4 overlapping;
uniform float unplaced;
layout(set = 1, binding = 0) uniform sampler2D elsewhere;
layout(binding = 0, offset = 2) uniform atomic_uint misaligned;
layout(push_constant, binding = 0) uniform Push { float x; };
void main() { gl_Position = vec4(gl_VertexIndex + gl_VertexID + gl_InstanceID); }
