#version 460
#extension GL_GOOGLE_include_directive : require
#define EXTRA_MEMBERS
#include "check.glsl"

int classify(int x) {
    int total = 0;
    switch (x) {
    case 0: total += 1;
    case 1:
        int kept = 10;
        total += kept;
        break;
    default: total += 100;
    case 2:
        kept = 1000;
        if (x == 2) break;
        total += kept;
    }
    return total;
}

int first_multiple(int of) {
    for (int i = 1;; ++i) {
        switch (i % of) { case 0: return i; default: continue; }
    }
}

void main() {
    CHECK(classify(zero) == 11 && classify(zero + 1) == 10 && classify(zero + 2) == 0 && classify(zero + 7) == 1100);
    CHECK(first_multiple(zero + 4) == 4);
    int n = zero, total = 0;
    do { if (++n == 2) continue; total += n; } while (n < 4);
    CHECK(total == 8);
    while (bool more = n > 0) n -= more ? 3 : 0;
    CHECK(n == -2);
    total = 0;
    for (int i = zero, j = 10; i < j && j > 6; i += 2, j = i > 2 ? j - 2 : j) { int fresh = 1; fresh += i; total += fresh; }
    CHECK(total == 9);
    { int n = n + 1; CHECK(n == -1); }
    finished += 1u;
}
