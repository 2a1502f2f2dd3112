#include <metal_stdlib>

using namespace metal;

template<typename T, int Count>
struct spvArray { T items[Count]; };

template<typename T, int Stride>
struct spvPadded { T value; char padding[Stride - sizeof(T)]; };

struct Light {
    packed_float3 direction;
    float power;
    spvPadded<float2, 16> turn[2];
};

struct Scene {
    float4x4 view;
    spvArray<spvPadded<packed_float3, 16>, 2> skew;
    spvPadded<float, 16> weights[6];
    Light light;
};

struct Light_1 {
    packed_float3 direction;
    float power;
    float2x2 turn;
};

struct Results {
    spvArray<spvPadded<packed_float3, 16>, 2> points;
    float2 frames[5][3];
    char spvPadding160[8];
    Light_1 copy;
};

struct Light_2 {
    packed_float3 direction;
    float power;
    spvArray<packed_float2, 2> turn;
};

struct Tight {
    float first;
    packed_float4 colour;
    Light_2 light;
};

struct Light_3 {
    float3 direction;
    float power;
    float2x2 turn;
};

kernel void main0(
    constant Scene& scene [[buffer(0)]],
    device Results& results [[buffer(1)]],
    volatile device Tight& tight [[buffer(2)]]) {
    results.points.items[0].value = scene.view[1].xyz;
    results.points.items[1].value = float3(transpose(float2x3(float3(scene.skew.items[0].value), float3(scene.skew.items[1].value))) * float3(1.0f, 2.0f, 3.0f), scene.weights[5].value);
    float3 _1 = transpose(float3x2(results.frames[2][0], results.frames[2][1], results.frames[2][2])) * float2(scene.skew.items[0].value[2], scene.skew.items[1].value[2]);
    results.frames[3][0].y = _1.x;
    results.frames[3][1].y = _1.y;
    results.frames[3][2].y = _1.z;
    Light _2 = scene.light;
    results.copy = Light_1{packed_float3(float3(_2.direction)), _2.power, float2x2(_2.turn[0].value, _2.turn[1].value)};
    Light_2 _3 = Light_2{packed_float3(float3(tight.light.direction)), tight.light.power, spvArray<packed_float2, 2>{{packed_float2(float2(tight.light.turn.items[0])), packed_float2(float2(tight.light.turn.items[1]))}}};
    Light_3 light = Light_3{float3(_3.direction), _3.power, float2x2(float2(_3.turn.items[0]), float2(_3.turn.items[1]))};
    tight.colour = float4(light.turn * light.direction.xy, results.frames[4][2].y, light.power);
}
