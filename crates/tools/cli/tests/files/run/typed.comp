#version 450
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Counter { int n; };
struct Light { vec3 color; float power; };
layout(binding = 0) uniform Scene { Light lights[2]; layout(row_major) mat2x3 turn; Counter counter; } scene;
layout(binding = 1) buffer Out { Light brightest; layout(row_major) mat2x3 turn; double ratio; } result;

void main() {
    result.brightest = scene.lights[1];
    result.turn = scene.turn;
    result.ratio = 1.0 / double(scene.lights[0].power);
    scene.counter.n -= 3;
}
