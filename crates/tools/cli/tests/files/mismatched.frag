#version 450
layout(location = 0) in vec4 longer;
layout(location = 1) flat in ivec2 other_type;
layout(location = 2) in float missing;
layout(location = 3) in float unread;
layout(set = 0, binding = 0) buffer Counts { uint counts[]; };
layout(location = 0) out vec4 color;

void main() {
    color = longer + missing;
    counts[other_type.x]++;
}
