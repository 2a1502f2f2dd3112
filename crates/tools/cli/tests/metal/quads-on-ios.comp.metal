#include <metal_stdlib>

using namespace metal;

inline uint4 spvQuadBallot(bool vote) { return uint4(uint((quad_vote::vote_t)quad_ballot(vote)), 0u, 0u, 0u); }

struct Data {
    uint values[8];
};

kernel void main0(
    device Data& data [[buffer(0)]],
    uint gl_LocalInvocationIndex [[thread_index_in_threadgroup]]) {
    uint gl_SubgroupSize = 4u;
    uint value = data.values[gl_LocalInvocationIndex];
    data.values[gl_LocalInvocationIndex] = quad_shuffle_xor(value, ushort(1)) + spvQuadBallot(value > 1u).x + gl_SubgroupSize;
}
