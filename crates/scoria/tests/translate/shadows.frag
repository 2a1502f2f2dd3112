// to: hlsl6.6 hlsl6.7 hlsl6.8
#version 450
layout(binding = 0) uniform sampler2DShadow shadow;
layout(location = 0) in vec3 place;
layout(location = 0, component = 1) out float level;
layout(location = 0, component = 2) out vec2 others;

void main() {
    level = textureLod(shadow, place, 2.0);
    others.x = texture(shadow, place, 0.5);
    others.y = textureGrad(shadow, place, place.xy, place.yx);
}
