__attribute__((reqd_work_group_size(GROUP, 1, 1)))
kernel void run(const global float* restrict numbers, global float* restrict sums, uint count) {
    local float partial[GROUP];
    uint own = get_local_id(0), group = get_group_id(0);
    float sum = 0.0f;
    for (uint k = 0; k < EACH; k++) {
        uint index = (group * EACH + k) * GROUP + own;
        if (index < count) {
            sum += numbers[index];
        }
    }
    partial[own] = sum;
    for (uint apart = GROUP / 2; apart > 0; apart /= 2) {
        barrier(CLK_LOCAL_MEM_FENCE);
        if (own < apart) {
            partial[own] += partial[own + apart];
        }
    }
    if (own == 0) {
        sums[group] = partial[0];
    }
}
