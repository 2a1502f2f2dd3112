#version 450
layout(location = 0) in vec3 position;
layout(binding = 0) uniform Camera { mat4 view; };
const int LIMIT = 4;
int table[LIMIT];

int twice(int x) { return twice(x) * 2.0; }
void missing();

void main() {
    gl_Position = view * position;
    gl_Position = vec4(position);
    gl_Position.xx = vec2(1, 2, 3);
    position.x = view[0][0] = LIMIT++;
    int index = position.y;
    table[LIMIT] = table[1.0] + 09 + 4294967296;
    if (index) break;
    switch (index) { case 1: case 1: case index: missing(); }
    return 1;
}
