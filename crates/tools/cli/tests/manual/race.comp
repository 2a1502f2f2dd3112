#version 450
layout(local_size_x = 2) in;
shared uint last;

void main() {
    uint twice = 2 * gl_LocalInvocationIndex;
    last = twice;
}
