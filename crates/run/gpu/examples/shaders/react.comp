#version 450
// One step of the Gray-Scott model, on a grid whose edges wrap.
layout(local_size_x = 16, local_size_y = 16) in;
layout(constant_id = 0) const uint SIDE = 16;
layout(push_constant) uniform Rates { float feed, kill; };
layout(binding = 0) readonly buffer Before { vec2 before[]; };
layout(binding = 1) writeonly buffer After { vec2 after[]; };

vec2 near(int x, int y) {
    uvec2 at = (gl_GlobalInvocationID.xy + SIDE + ivec2(x, y)) % SIDE;
    return before[at.y * SIDE + at.x];
}

void main() {
    vec2 here = near(0, 0);
    vec2 spread = 0.25 * (near(-1, 0) + near(1, 0) + near(0, -1) + near(0, 1)) - here;
    float reaction = here.x * here.y * here.y;
    vec2 change = vec2(feed * (1.0 - here.x) - reaction, reaction - (feed + kill) * here.y);
    after[gl_GlobalInvocationID.y * SIDE + gl_GlobalInvocationID.x] = here + vec2(0.8, 0.4) * spread + change;
}
