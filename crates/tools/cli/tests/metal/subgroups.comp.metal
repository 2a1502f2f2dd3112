#include <metal_stdlib>

using namespace metal;

inline uint4 spvBallot(bool vote) { return uint4(as_type<uint2>((simd_vote::vote_t)simd_ballot(vote)), 0u, 0u); }

inline uint4 spvLanesBelow(uint count) {
    return uint4(count >= 32u ? ~0u : (1u << count) - 1u, count >= 64u ? ~0u : (1u << (max(count, 32u) - 32u)) - 1u, 0u, 0u);
}

inline bool spvBallotBit(uint4 ballot, uint lane) { return ((ballot[lane / 32u] >> (lane % 32u)) & 1u) != 0u; }

inline uint spvBallotCount(uint4 ballot) { return popcount(ballot.x) + popcount(ballot.y); }

struct Data {
    int values[16];
    int4 results[16][3];
};

kernel void main0(
    device Data& data [[buffer(0)]],
    uint gl_LocalInvocationIndex [[thread_index_in_threadgroup]],
    uint gl_SubgroupID [[simdgroup_index_in_threadgroup]],
    uint gl_SubgroupSize [[thread_execution_width]],
    uint gl_SubgroupLocalInvocationId [[thread_index_in_simdgroup]]) {
    uint4 gl_SubgroupGtMask = spvLanesBelow(gl_SubgroupSize) ^ spvLanesBelow(gl_SubgroupLocalInvocationId + 1u);
    uint at = gl_LocalInvocationIndex;
    int value = data.values[at] - 3;
    uint _1 = at;
    int _2 = simd_prefix_exclusive_sum(value);
    int _3 = value;
    int sum = 0;
    uint4 _4 = spvBallot(true);
    uint _5 = gl_SubgroupLocalInvocationId - gl_SubgroupLocalInvocationId % 2u;
    for (uint i = 0u; i < 2u; i++) {
        uint _6 = _5 + i;
        int _7 = simd_shuffle(_3, ushort(_6));
        if (_6 < gl_SubgroupSize && spvBallotBit(_4, _6)) {
            sum += _7;
        }
    }
    data.results[_1][0] = int4(_2, sum, quad_max(value), quad_shuffle_xor(value, ushort(3)));
    int _8 = value;
    data.results[at][1] = int4(simd_all(_8 == simd_broadcast_first(_8)) ? 1 : 0, bool(simd_xor(ushort(value > 0))) ? 1 : 0, int(gl_SubgroupGtMask.x), int(gl_SubgroupID));
    if (at % 3u != 0u) {
        uint _9 = at;
        int _10 = value;
        int min_1 = 2147483647;
        uint4 _11 = spvBallot(true);
        uint _12 = gl_SubgroupLocalInvocationId + 1u;
        for (uint i_1 = 0u; i_1 < gl_SubgroupSize; i_1++) {
            uint _13 = i_1;
            int _14 = simd_shuffle(_10, ushort(_13));
            if (_13 < _12 && spvBallotBit(_11, _13)) {
                min_1 = min(min_1, _14);
            }
        }
        int _15 = min_1;
        int _16 = value;
        int and_1 = -1;
        uint4 _17 = spvBallot(true);
        for (uint i_2 = 0u; i_2 < gl_SubgroupSize; i_2++) {
            uint _18 = i_2;
            int _19 = simd_shuffle(_16, ushort(_18));
            if (_18 < gl_SubgroupLocalInvocationId && spvBallotBit(_17, _18)) {
                and_1 &= _19;
            }
        }
        data.results[_9][2] = int4(_15, and_1, int(spvBallotCount(spvBallot(value < 0) & spvLanesBelow(gl_SubgroupLocalInvocationId + 1u))), simd_is_first() ? 1 : 0);
    }
}
