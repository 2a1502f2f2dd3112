// to: glsl glsl-O hlsl5.0 330
#version 450
layout(local_size_x_id = 0) in;
layout(binding = 0, row_major) buffer Data { mat2x3 turn; uint count; int values[]; };
shared int half_[4];

int[2] pair(int a) { return int[](a, -a); }

void main() {
    int a = 0, b = 1;
    for (int i = 0; i < values.length(); i++) {
        if (values[i] < 0) continue;
        else if (values[i] > 99) break;
        int sum = a + b;
        a = b;
        b = sum;
    }
    switch (a % 3) {
    case 0: b++;
    default: b *= 2; break;
    case 2: b = pair(b)[a & 1];
    }
    do { b >>= 1; } while (b > 8);
    half_[gl_LocalInvocationIndex] = b;
    barrier();
    turn[1] = vec3(atomicAdd(count, uint(half_[0])));
}
