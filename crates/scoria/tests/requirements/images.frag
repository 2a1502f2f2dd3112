// vulkan1.0: Image1D ImageGatherExtended ImageQuery InputAttachment InterpolationFunction SampledCubeArray StorageImageExtendedFormats StorageImageWriteWithoutFormat
#version 460
layout(binding = 0) writeonly uniform image1D line;
layout(binding = 1, rg16f) uniform image2D pairs;
layout(binding = 2) uniform samplerCubeArray cubes;
layout(binding = 3) uniform sampler2D plane;
layout(binding = 4, input_attachment_index = 0) uniform subpassInput earlier;
layout(location = 0) in vec2 uv;
void main() {
    vec4 sum = subpassLoad(earlier) + imageLoad(pairs, textureSize(cubes, 0).xy);
    imageStore(line, 0, sum + textureGatherOffset(plane, interpolateAtCentroid(uv), ivec2(uv)));
}
