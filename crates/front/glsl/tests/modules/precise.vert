// Only what flows into something precise is marked, through variables and calls.
// 4 × NoContraction
// 3 × OpFMul
// 1 × Invariant
#version 450
layout(location = 0) in vec4 a;
layout(location = 0) precise out vec4 exact;
invariant gl_Position;

vec4 square(vec4 x) { return x * x; }

void main() {
    vec4 product = a * a;
    exact = product + square(a - 1.0);
    gl_Position = a * a + a;
}
