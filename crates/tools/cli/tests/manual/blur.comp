#version 450
layout(constant_id = 0) const int RADIUS = 1;
layout(binding = 0) uniform sampler2D source;
layout(binding = 1, rgba8) uniform writeonly image2D blurred;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    vec4 sum = vec4(0);
    for (int x = -RADIUS; x <= RADIUS; x++) {
        sum += textureLod(source, vec2(at.x + x, at.y) / textureSize(source, 0), 0);
    }
    imageStore(blurred, at, sum / (2 * RADIUS + 1));
}
