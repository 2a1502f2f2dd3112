#include "check.hlsli"

void swap(inout float2 pair) { pair = pair.yx; }

void run() {
    float2x3 m = { F(1), 2, 3, 4, 5, 6 };
    CHECK(m[1] == float3(4, 5, 6));
    CHECK(m[I(0)][2] == 3 && m._m10 == 4 && m._23 == 6);
    CHECK(m._11_22_13 == float3(1, 5, 3));
    CHECK(mul(m, float3(1, 10, 100)) == float2(321, 654));
    CHECK(mul(float2(1, 10), m) == float3(41, 52, 63));
    CHECK(mul(m, transpose(m)) == float2x2(14, 32, 32, 77));
    CHECK(mul((float2x2)m, float3(1, 10, 100)) == float2(21, 54));
    CHECK(m * m == float2x3(1, 4, 9, 16, 25, 36));
    CHECK((float2x2)m == float2x2(1, 2, 4, 5));
    CHECK((float4)(float2x2)m == float4(1, 2, 4, 5));
    CHECK((float2x1)m == float2x1(1, 4));
    CHECK((float2x2)F(3) == float2x2(3, 3, 3, 3));
    CHECK(float3x2(m[0], m[1])[1] == float2(3, 4));
    CHECK(determinant((float2x2)m) == -3 && any(m > 5) && !all(m > 1));
    CHECK(max(m, 3) == float2x3(3, 3, 3, 4, 5, 6));

    float2x1 column = { F(1), 2 };
    float1x2 row = { F(3), 4 };
    CHECK(mul(column, row) == float2x2(3, 4, 6, 8));
    CHECK(mul(row, column) == 11 && row[0][1] == 4 && column[1][0] == 2);
    CHECK(mul(row, m) == float1x3(19, 26, 33));

    int2x3 whole = m;
    whole[1][I(2)] %= 4;
    CHECK(whole * 2 == int2x3(2, 4, 6, 8, 10, 4));
    CHECK(mul(whole, int3(1, 10, 100)) == int2(321, 254));
    CHECK(transpose(whole)[2] == int2(3, 2));

    m._11_22 = m._22_11;
    m._m01_m12 += 10;
    m._13_21.y = 0;
    CHECK(m == float2x3(5, 12, 3, 0, 1, 16));
    swap(m._11_23);
    swap(m[0].yz);
    CHECK(m == float2x3(16, 3, 12, 0, 1, 5));
}
