// vulkan1.2: RuntimeDescriptorArray SampledImageArrayNonUniformIndexing ShaderNonUniform
#version 460
#extension GL_EXT_nonuniform_qualifier : require
layout(binding = 0) uniform sampler2D table[];
layout(binding = 1) buffer Out { vec4 texels[]; } outs[2];
void main() {
    uint i = gl_LocalInvocationIndex;
    outs[gl_WorkGroupID.x].texels[nonuniformEXT(i)] = textureLod(table[nonuniformEXT(i)], vec2(0), 0.0);
}
