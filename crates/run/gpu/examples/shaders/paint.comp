#version 450
layout(local_size_x = 16, local_size_y = 16) in;
layout(constant_id = 0) const uint SIDE = 16;
layout(binding = 0) readonly buffer State { vec2 cells[]; };
layout(binding = 1, rgba8) writeonly uniform image2D picture;

float amount(uvec2 at) {
    return cells[at.y % SIDE * SIDE + at.x % SIDE].y;
}

void main() {
    vec2 place = vec2(gl_GlobalInvocationID.xy) * SIDE / imageSize(picture);
    uvec2 at = uvec2(place);
    vec2 rows = mix(vec2(amount(at), amount(at + uvec2(0, 1))), vec2(amount(at + uvec2(1, 0)), amount(at + 1)), fract(place.x));
    float level = smoothstep(0.05, 0.35, mix(rows.x, rows.y, fract(place.y)));
    imageStore(picture, ivec2(gl_GlobalInvocationID.xy), vec4(mix(vec3(0.04, 0.10, 0.20), vec3(1.0, 0.62, 0.35), level), 1.0));
}
