#version 450
uniform sampler2D unused;
uniform texture2D textures[3];
uniform sampler plain;
layout(binding = 1) uniform sampler2D fixed_pair[2];
layout(set = 1) uniform Other { float u; } other_set;
buffer Storage { float b; } storage;
in mat2 two_locations;
layout(location = 3) in vec4 placed;
flat in dvec4 wide;
out vec4 color;

void main() {
    color = texture(fixed_pair[0], vec2(0)) + texture(sampler2D(textures[1], plain), two_locations[0]);
    color += placed + other_set.u + storage.b + float(wide.x);
}
