#version 450
#define SCALE 1
struct Pair { int a, b; };
layout(binding = 0) buffer Result { Pair pair; int picked; int total; } result;
layout(constant_id = 0) const int BONUS = 5;
int calls;
int sum(Pair pair);
int pick(int x) { return 1; }
int other_pick();
void main() {
    result.pair = Pair(SCALE, 2);
    result.picked = pick(0) * 10 + other_pick();
    result.total = sum(result.pair) + calls;
}
