#version 460
#extension GL_GOOGLE_include_directive : require
#define EXTRA_MEMBERS
#include "check.glsl"

int global;
struct Pair { int a; ivec2 b; };

void bump(inout int x) { x += 1; global += 10; }
void both(inout int x, inout int y) { x += 1; y += x; }
int changes_its_copy(int x) { x += 5; return x; }
void gives(out int x) { x = 3; }
void swap(inout vec2 v) { v = v.yx; }
void fill(out Pair p, int values[2]) { p = Pair(values[zero], ivec2(values[1])); values[1] = 0; }
int reads_after(int before, inout int x) { x = 100; return before; }
int pick(int x) { return 1; }
int pick(float x) { return 2; }
int pick(double x) { return 3; }

void main() {
    global = zero; bump(global); CHECK(global == 1);
    int n = zero + 1;
    int m = n; both(n, m); CHECK(n == 2 && m == 3);
    CHECK(changes_its_copy(n) == 7 && n == 2);
    CHECK(reads_after(n, n) == 2 && n == 100);

    float f; gives(f); CHECK(f == 3.0);
    vec4 v = vec4(1, 2, 3, 4); swap(v.wx); CHECK(v == vec4(4, 2, 3, 1));
    int a[3] = int[](0, 0, 0), i = zero;
    bump(a[i++]); CHECK(i == 1 && a[0] == 1 && a[1] == 0);
    Pair p; int values[2] = int[](5, 6);
    fill(p, values); CHECK(p == Pair(5, ivec2(6)) && values[1] == 6);
    CHECK(pick(1) == 1 && pick(1u) == 2 && pick(1.0) == 2 && pick(1.0lf) == 3);

    float whole; CHECK(modf(2.5 + zero, whole) == 0.5 && whole == 2.0);
    int exponent; CHECK(frexp(8.0 + zero, exponent) == 0.5 && exponent == 4);
    uint carry; CHECK(uaddCarry(0xffffffffu, 2u + zero, carry) == 1u && carry == 1u);
    uint high, low; umulExtended(0x80000001u, 6u + zero, high, low); CHECK(high == 3u && low == 6u);
    finished += 1u;
}
