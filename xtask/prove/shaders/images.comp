#version 450
layout(local_size_x = 4) in;
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1) buffer Results { vec4 results[4]; };
layout(binding = 2) uniform samplerBuffer texels;

void main() {
    vec2 centre = (vec2(gl_LocalInvocationIndex, 1) + 0.5) / textureSize(picture, 0);
    results[gl_LocalInvocationIndex] = textureLodOffset(picture, centre, 0.0, ivec2(1, -1));
    results[gl_LocalInvocationIndex] += texelFetch(texels, textureSize(texels) - 1);
}
