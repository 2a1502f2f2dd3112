#version 450
layout(local_size_x = 64) in;

layout(binding = 0) uniform Settings {
    uint count;
    vec2 scale;
} settings;

layout(binding = 1) buffer Points {
    vec2 points[];
};

void main() {
    uint index = gl_GlobalInvocationID.x;
    if (index < settings.count) {
        points[index] *= settings.scale;
    }
}
