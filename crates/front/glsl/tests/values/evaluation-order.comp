#version 460
#extension GL_GOOGLE_include_directive : require
#define EXTRA_MEMBERS
#include "check.glsl"

int trace;
int early = zero + 7;
int late = early * 2;

int note(int digit) { trace = trace * 10 + digit; return digit; }
bool yes(int digit) { note(digit); return true; }
bool no(int digit) { note(digit); return false; }
int sum(int a, int b, int c) { return a + b + c; }

void main() {
    CHECK(early == 7 && late == 14);

    trace = 0; sum(note(1), note(2), note(3)); CHECK(trace == 123);
    trace = 0; int r = note(1) + note(2) * note(3); CHECK(trace == 123 && r == 7);
    trace = 0; bool b = no(1) && yes(2) || yes(3) || yes(4); CHECK(trace == 13 && b);
    trace = 0; b = yes(1) ^^ yes(2); CHECK(trace == 12 && !b);
    trace = 0; r = no(1) ? note(2) : yes(3) ? note(4) : note(5); CHECK(trace == 134 && r == 4);
    trace = 0; vec3 v = vec3(note(1), note(2), note(3)); CHECK(trace == 123 && v.z == 3.0);
    trace = 0; v.x = mix(float(note(1)), float(note(2)), yes(3)); CHECK(trace == 123 && v.x == 2.0);

    int a[4] = int[](0, 0, 0, 0);
    trace = 0; a[note(1)] = note(2); CHECK(trace == 12 && a[1] == 2);
    int i = zero;
    a[i++] += 5; CHECK(i == 1 && a[0] == 5);
    a[i++]++; CHECK(i == 2 && a[1] == 3);
    r = i++ + i; CHECK(r == 5);
    r = i--; CHECK(r == 3 && i == 2);
    r = --i; CHECK(r == 1 && i == 1);
    int copy = i; i = 9; CHECK(copy == 1);
    r = (i = 4, i + 1); CHECK(r == 5);
    r = i = 6; CHECK(r == 6);

    trace = 0; atomicCompSwap(zero, note(1), note(2)); CHECK(trace == 12 && zero == 0);
    atomicCompSwap(zero, 0, 8); CHECK(zero == 8);
    zero = 0;
    finished += 1u;
}
