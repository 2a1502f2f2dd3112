// flags: --target-env vulkan1.2
// Vectors are packed only where they must be, and a store leaves the gaps in what it stores alone.
#version 450
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 1) in;
struct Light { vec3 direction; float power; mat2 turn; };
layout(binding = 0, std140) uniform Scene {
    mat4 view;
    layout(row_major) mat3x2 skew;
    float weights[6];
    Light light;
} scene;
layout(binding = 1, std430) buffer Results {
    vec3 points[2];
    layout(row_major) mat2x3 frames[5];
    Light copy;
} results;
layout(binding = 2, scalar) coherent buffer Tight { float first; vec4 colour; Light light; } tight;

void main() {
    results.points = vec3[2](scene.view[1].xyz, vec3(scene.skew * vec3(1, 2, 3), scene.weights[5]));
    results.frames[3][1] = results.frames[2] * scene.skew[2];
    results.copy = scene.light;
    Light light = tight.light;
    tight.colour = vec4(light.turn * light.direction.xy, results.frames[4][1][2], light.power);
}
