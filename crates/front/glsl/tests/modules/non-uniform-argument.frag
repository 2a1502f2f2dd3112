// A handle keeps its mark inside a function that it is passed to: the index, the pointer, the
// parameter, its load and the combined image.
// 3 × OpFunction
// 5 × OpDecorate NonUniform
#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) uniform texture2D textures[8];
layout(binding = 1) uniform sampler linear;
layout(location = 0) flat in int index;
layout(location = 0) out vec4 color;

vec4 look(texture2D source) { return texture(sampler2D(source, linear), index > 0 ? color.xy++ : vec2(0)); }

void main() { color = look(textures[nonuniformEXT(index)]) + look(textures[0]); }
