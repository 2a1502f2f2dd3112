#version 450
layout(constant_id = 0) const bool FROM_SUN = false;

layout(location = 0) in vec3 centre;
layout(location = 1) in vec3 half_size;
layout(location = 2) in vec3 tint;
layout(location = 0) out vec3 albedo;
layout(location = 1) out vec3 in_sun;
layout(location = 2) out vec2 light;

const vec3 EYE = vec3(6.0, 6.0, 10.5);
const vec3 SUN = vec3(-7.0, 7.5, 4.0);
const vec2 SQUARE[6] = {{-1, -1}, {1, -1}, {1, 1}, {-1, -1}, {1, 1}, {-1, 1}};

// Right, down and forward, for someone who looks at the origin.
vec3 seen_from(vec3 viewer, vec3 point) {
    vec3 forward = normalize(-viewer);
    vec3 right = normalize(cross(forward, vec3(0, 1, 0)));
    return (point - viewer) * mat3(right, cross(forward, right), forward);
}

void main() {
    int face = gl_VertexIndex / 6;
    vec3 normal = mat3(1)[face % 3] * (face < 3 ? 1 : -1);
    vec3 across = mat3(1)[(face + 1) % 3];
    vec2 corner = SQUARE[gl_VertexIndex % 6];
    vec3 point = centre + half_size * (normal + corner.x * across + corner.y * cross(normal, across));

    albedo = tint;
    in_sun = seen_from(SUN, point) / vec3(8, 8, 24);
    light = vec2(max(dot(normal, normalize(SUN)), 0), 0.75 + 0.25 * normal.y);
    vec3 seen = seen_from(EYE, point);
    gl_Position = FROM_SUN ? vec4(in_sun, 1) : vec4(seen.xy * vec2(9.0 / 16.0, 1) * 3.0, seen.z - 1, seen.z);
}
