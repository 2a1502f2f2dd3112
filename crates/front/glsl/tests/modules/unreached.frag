// What `main` does not reach is left out, but the interface stays whole.
// 2 × OpFunction
// 0 × OpTypeFloat 64
// 0 × OpVariable Private
// 1 × OpVariable Input
#version 450
layout(location = 0) in float ignored;
layout(location = 0) out float result;
double total;

void unused() { total += 1.0; }
float used() { return 1.0; }
void main() { result = used(); }
