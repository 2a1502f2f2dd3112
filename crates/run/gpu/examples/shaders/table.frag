#version 460
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) uniform sampler repeating;
layout(binding = 1) uniform texture2D table[];

layout(location = 0) in vec2 uv;
layout(location = 1) flat in uint material;
layout(location = 0) out vec4 color;

void main() {
    color = texture(nonuniformEXT(sampler2D(table[material], repeating)), uv);
}
