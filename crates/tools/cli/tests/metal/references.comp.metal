#include <metal_stdlib>

using namespace metal;

struct Node;
struct Total;

struct Roots {
    device Node* first;
    device Total* total;
};

struct Node {
    device Node* next;
    packed_float3 place;
    int weight;
};

struct Total {
    packed_float2 turn[2];
    int sum;
};

kernel void main0(
    constant Roots& roots [[buffer(0)]]) {
    device Node* node = roots.first->next;
    device Node* _1 = node;
    *((volatile device int*)(&roots.total->sum)) = int(uint(int(uint(node->weight) * 65537u)) - uint(reinterpret_cast<device Node*>(ulong(long(ulong(long(reinterpret_cast<ulong>(_1))) + 24ul)))->weight));
    device Node* _2 = node;
    device Total* _3 = roots.total;
    float2 _4 = float2(*((volatile device packed_float2*)(&_3->turn[0])));
    float2 _5 = float2(*((volatile device packed_float2*)(&_3->turn[1])));
    float2 _6 = float2x2(_4, _5) * float3(node->place).yz;
    _2->place[0] = _6.x;
    _2->place[1] = _6.y;
}
