#version 450
layout(binding = 0) buffer Out { uint n; };

void main() {
    while (n != 1) n += 2;
}
