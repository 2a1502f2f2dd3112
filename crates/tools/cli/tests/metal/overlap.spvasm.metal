#include <metal_stdlib>

using namespace metal;

template<typename T, int Stride>
struct spvPadded { T value; char padding[Stride - sizeof(T)]; };

constant int _1 = 2;

struct Data {
    alignas(4) char weights[32];
    float total;
};

kernel void main0(
    device Data& data [[buffer(0)]]) {
    data.total = (*((device spvPadded<float, 16> (*)[_1])data.weights))[1].value;
}
