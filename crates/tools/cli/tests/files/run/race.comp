#version 450
layout(local_size_x = 2) in;
layout(binding = 0) buffer Out { uint total; };

void main() {
    total += gl_LocalInvocationIndex;
}
