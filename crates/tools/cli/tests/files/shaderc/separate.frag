#version 450
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_samplerless_texture_functions : require
layout(binding = 0) uniform texture2D layers[];
layout(binding = 1) uniform texture2D depth;
layout(binding = 2) uniform sampler plain[2];
layout(binding = 3) uniform samplerShadow comparing;
layout(binding = 4) uniform textureBuffer texels;
layout(location = 0) flat in int index;
layout(location = 0) out vec4 color;
vec4 look(texture2D image, sampler how) { return texture(sampler2D(image, how), vec2(0)) + texelFetch(image, ivec2(0), 0); }
void main() {
    color = look(layers[1], plain[index]) + texture(nonuniformEXT(sampler2D(layers[index], plain[0])), vec2(0));
    color += texture(sampler2DShadow(depth, comparing), vec3(0)) + textureSize(sampler2DShadow(depth, comparing), 0).x;
    color += texelFetch(texels, 0);
}
