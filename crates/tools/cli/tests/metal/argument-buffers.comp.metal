#include <metal_stdlib>

using namespace metal;

struct Inline {
    packed_float4 tint;
    uint which;
};

struct Floats {
    float values[1];
};

struct Words {
    uint values[1];
};

struct spvDescriptorSetBuffer0 {
    uint2 settings [[id(0)]] [4];
    constant void* spvPadding4 [[id(4)]];
    device Floats* floats [[id(5)]] [2];
};

struct spvDescriptorSetBuffer1 {
    array<texture2d<float>, 1000> pictures [[id(0)]];
};

struct Scale {
    float factor;
};

struct Push {
    uint at;
};

kernel void main0(
    constant spvDescriptorSetBuffer0& spvDescriptorSet0 [[buffer(0)]],
    const device spvDescriptorSetBuffer1& spvDescriptorSet1 [[buffer(1)]],
    const device Scale& scale [[buffer(7)]],
    constant Push& push [[buffer(9)]],
    constant uint* spvBufferSizeConstants [[buffer(25)]],
    constant uint* spvDynamicOffsets [[buffer(23)]]) {
    constant Inline& settings = *(constant Inline*)spvDescriptorSet0.settings;
    device Floats* floats_moved[] = {(device Floats*)((device char*)spvDescriptorSet0.floats[0] + spvDynamicOffsets[1]), (device Floats*)((device char*)spvDescriptorSet0.floats[1] + spvDynamicOffsets[2])};
    device Floats* const thread* floats = floats_moved;
    device Words* words_moved[] = {(device Words*)((device char*)(device Words*)spvDescriptorSet0.floats[0] + spvDynamicOffsets[1]), (device Words*)((device char*)(device Words*)spvDescriptorSet0.floats[1] + spvDynamicOffsets[2])};
    device Words* const thread* words = words_moved;
    const device array<texture2d<float>, 1000>& pictures = spvDescriptorSet1.pictures;
    floats[0]->values[push.at] = pictures[settings.which].read(uint2(0u), 0u).x * settings.tint[3] * scale.factor;
    words[push.at]->values[0] = spvBufferSizeConstants[2u + push.at] / 4u;
}
