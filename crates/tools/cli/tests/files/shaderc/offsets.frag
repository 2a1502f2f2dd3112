#version 450
struct Pair { float a; vec2 b; };
layout(binding = 0) uniform Loose { float a; vec3 b; vec2 c; vec3 d; float e[2]; float f; } loose;
layout(binding = 1, std430) readonly buffer Named { float a; vec3 b; Pair pair; } named;
layout(binding = 2) buffer Placed { float a; layout(offset = 4) vec2 b; } placed;
layout(binding = 3) uniform sampler2D combined;
layout(binding = 4, rgba8) uniform image2D written;
layout(binding = 5, rgba8) readonly uniform image2D fixed_image;
void main() {
    placed.a = loose.a + named.a + textureOffset(combined, vec2(0), ivec2(OFFSET)).x;
    imageStore(written, ivec2(0), imageLoad(fixed_image, ivec2(0)));
}
