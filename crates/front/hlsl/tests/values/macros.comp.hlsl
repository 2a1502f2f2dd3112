#include "check.hlsli";

#define SUM(first, ...) sum(first, ##__VA_ARGS__)
#define JOIN(a, b) a##b
#define NAME other

#if true && __SHADER_TARGET_STAGE == __SHADER_STAGE_COMPUTE && __HLSL_VERSION == 2021 && defined(__spirv__)
int sum(int a, int b = 10) { return a + b; }
#endif

void run() {
    int NAME1 = 1, other1 = 2;
    CHECK(SUM(1) == 11 && SUM(1, 2) == 3 && JOIN(NAME, 1) == 1);
}
