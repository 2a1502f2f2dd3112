// flags: --msl-ios --msl-version 1.2 --msl-framebuffer-fetch
#version 450
layout(binding = 0, input_attachment_index = 1) uniform subpassInput albedo;
layout(location = 0) out vec3 colour;

vec3 fetched(subpassInput from) { return subpassLoad(from).rgb; }

void main() {
    colour = fetched(albedo);
    if (colour.r < 0.1) discard;
}
