#version 450
#define SCALE 100
layout(local_size_x = 1) in;
struct Pair { int a, b; };
layout(binding = 0) buffer Result { Pair pair; int picked; int total; };
layout(constant_id = 0) const int BONUS = 5;
int calls = 1000;
// The other file's `pick(int)` is not declared here.
int pick(float x) { return 2; }
int other_pick() { return pick(0); }
int sum(Pair given) { calls++; return (given.a + pair.b) * SCALE + BONUS; }
