// 1 × OpImageSampleImplicitLod Bias|ConstOffset
// 1 × OpImageSampleProjDrefExplicitLod Lod
// 1 × OpImageSampleDrefImplicitLod
// 1 × OpImageSampleExplicitLod Grad
// 1 × OpImageFetch Sample
// 1 × OpImageGather Offset
// 1 × OpImageQuerySizeLod %v3int
// 1 × OpImageRead
#version 450
layout(binding = 0) uniform sampler2D plain;
layout(binding = 1) uniform sampler2DShadow shadow;
layout(binding = 2) uniform samplerCubeArrayShadow cubes;
layout(binding = 3) uniform sampler2DMS samples;
layout(binding = 4, input_attachment_index = 0) uniform subpassInput previous;
layout(location = 0) in vec4 at;
layout(location = 0) out vec4 color;

void main() {
    color = textureOffset(plain, at.xy, ivec2(1, -1), 0.5) + textureGrad(plain, at.xy, at.zw, at.wz);
    color *= textureProjLod(shadow, at, 0) * texture(cubes, at, 0.5);
    color += texelFetch(samples, textureSize(cubes, 0).xz, 1) + textureGatherOffset(plain, at.xy, ivec2(at), 2);
    color += subpassLoad(previous);
}
