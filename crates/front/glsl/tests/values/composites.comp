#version 460
#extension GL_GOOGLE_include_directive : require
#define EXTRA_MEMBERS
#include "check.glsl"

#define BOTH(type, value, expression) \
    { const type x = value; CHECK(expression); } { type x = value + float(zero); CHECK(expression); }

struct Item { int id; vec2 at[2]; };
const Item items[] = { { 1, { vec2(1, 2), vec2(3, 4) } }, Item(2, vec2[](vec2(5), vec2(6))) };
const int grid[2][3] = { { 1, 2, 3 }, { 4, 5, 6 } };
vec4 made() { return vec4(1, 2, 3, 4); }

void main() {
    BOTH(mat2x3, mat2x3(1, 2, 3, 4, 5, 6), x * vec2(1, 10) == vec3(41, 52, 63) && vec3(1, 10, 100) * x == vec2(321, 654));
    BOTH(mat2x3, mat2x3(1, 2, 3, 4, 5, 6), transpose(x) * x == mat2(14, 32, 32, 77) && x[1][2] == 6.0);
    BOTH(mat2, mat2(1, 2, 3, 4), mat3(x) == mat3(1, 2, 0, 3, 4, 0, 0, 0, 1) && ivec3(x) == ivec3(1, 2, 3));
    BOTH(mat2, mat2(1, 2, 3, 4), matrixCompMult(x, x) == mat2(1, 4, 9, 16) && 12.0 / x == mat2(12, 6, 4, 3));
    BOTH(mat2, mat2(1, 2, 3, 4), -x + 1 == mat2(0, -1, -2, -3) && determinant(x) == -2.0 && x != mat2(1, 2, 3, 5));
    BOTH(mat3, mat3(1, 2, 3, 4, 5, 6, 7, 8, 9), mat2(x) == mat2(1, 2, 4, 5) && vec4(x) == vec4(1, 2, 3, 4));
    BOTH(float, 3.0, mat3x2(x) == mat3x2(3, 0, 0, 3, 0, 0) && x.xx == vec2(3));
    BOTH(vec3, vec3(1, 2, 3), mat2(x, 4) == mat2(1, 2, 3, 4) && vec4(9, x.zy, x) == vec4(9, 3, 2, 1) && x.zyx.yx == vec2(2, 3));
    BOTH(vec2, vec2(1, 2), outerProduct(x, vec3(1, 10, 100)) == mat3x2(1, 2, 10, 20, 100, 200));

    vec4 v = made();
    v.wx = v.xy; CHECK(v == vec4(2, 2, 3, 1));
    v.zyx[zero] = 7.0; CHECK(v.z == 7.0);
    v.yz += vec2(1, 2); CHECK(v == vec4(2, 3, 9, 1));
    v.xy *= mat2(0, 1, 1, 0); CHECK(v.xy == vec2(3, 2));
    CHECK(made()[zero + 2] == 3.0 && made().wzy[zero] == 4.0);
    CHECK(items[zero + 1].at[zero].y == 5.0 && items[0].at[1].x == 3.0 && items.length() == 2);
    CHECK(grid[zero + 1][zero + 2] == 6 && grid[0].length() == 3 && grid[zero] == int[](1, 2, 3));
    CHECK(items[zero] != items[1] && (zero == 0 ? items[1] : items[0]).id == 2);
    finished += 1u;
}
