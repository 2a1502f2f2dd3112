// The image that is sampled and the pointer that is loaded through are both marked.
// 1 × OpCapability SampledImageArrayNonUniformIndexing
// 1 × OpCapability StorageBufferArrayNonUniformIndexing
// 2 × OpTypeRuntimeArray
// 7 × OpDecorate NonUniform
#version 450
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) uniform texture2D textures[];
layout(binding = 1) uniform sampler linear;
layout(binding = 2) buffer Tint { vec4 color; } tints[];
layout(location = 0) flat in int index;
layout(location = 0) out vec4 color;

void main() {
    color = texture(nonuniformEXT(sampler2D(textures[index], linear)), vec2(0)) * tints[nonuniformEXT(index)].color;
}
