#version 450
#extension GL_EXT_shader_16bit_storag : require
#extension GL_EXT_made_up : enable
layout(binding = 0, scalar) buffer Data { float16_t small; uint64_t large; float sum; };
layout(binding = 1) uniform sampler2D textures[];

void main() {
    [[unroll]] for (int i = 0; i < 2; ++i) sum += subgroupAdd(sum);
    atomicAdd(sum, texture(textures[nonuniformEXT(gl_SubgroupID)], vec2(0)).x);
    sum = dFdx(sum) + gl_FragCoord.x + textureLod(textures[int(sum)], vec2(0), 0.0).x;
    discard;
}
