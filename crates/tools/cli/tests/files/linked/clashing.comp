#version 450
struct Pair { int a, b; };
layout(binding = 1) buffer Result { Pair pair; int picked; int total; };
layout(constant_id = 0) const int BONUS = 6;
float calls;
int pick(int x) { return 3; }
