__attribute__((reqd_work_group_size(GROUP, 1, 1)))
kernel void run(const global float4* restrict bodies, global float4* restrict accelerations, uint count) {
    local float4 tile[GROUP];
    uint index = get_global_id(0), lane = get_local_id(0);
    float3 own = bodies[index].xyz, sum = 0.0f;
    for (uint start = 0; start < count; start += GROUP) {
        tile[lane] = bodies[start + lane];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint k = 0; k < GROUP; k++) {
            float4 other = tile[k];
            float3 offset = other.xyz - own;
            float nearness = rsqrt(dot(offset, offset) + 0.01f);
            sum += offset * (other.w * nearness * nearness * nearness);
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    accelerations[index] = (float4)(sum, 0.0f);
}
