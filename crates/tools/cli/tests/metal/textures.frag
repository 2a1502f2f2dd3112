// flags:
#version 450
layout(binding = 0) uniform sampler2DArray layers;
layout(binding = 1) uniform texture2D shadow;
layout(binding = 2) uniform samplerShadow comparer;
layout(binding = 3) uniform samplerCube sky[2];
layout(binding = 4) uniform usamplerBuffer table;
layout(binding = 5, rgba8) writeonly uniform image2D trace;
layout(binding = 6) uniform sampler2D photo;
layout(binding = 7) uniform sampler1DShadow ramp;
layout(location = 0) in vec4 place;
layout(location = 1) flat in int which;
layout(location = 0) out vec4 colour;

float lit(texture2D map) { return textureProj(sampler2DShadow(map, comparer), place); }

void main() {
    const ivec2 corners[4] = {ivec2(0, 0), ivec2(2, 0), ivec2(0, 2), ivec2(2, 2)};
    colour = textureLodOffset(layers, place.xyz, 2.0, ivec2(1, -1)) * lit(shadow) * texture(ramp, place.xyz);
    colour += textureGrad(sky[which], place.xyz, dFdx(place.xyz), dFdy(place.xyz));
    colour += textureGatherOffsets(photo, place.xy, corners, 1) + texelFetch(table, which).x;
    imageStore(trace, textureSize(photo, 0) - ivec2(gl_FragCoord.xy), colour);
}
