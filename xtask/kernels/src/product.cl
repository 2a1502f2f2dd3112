__attribute__((reqd_work_group_size(TILE, TILE, 1)))
kernel void run(const global float* restrict a, const global float* restrict b, global float* restrict product, uint side) {
    local float a_tile[TILE][TILE];
    local float b_tile[TILE][TILE];
    uint column = get_global_id(0), row = get_global_id(1);
    uint x = get_local_id(0), y = get_local_id(1);
    float sum = 0.0f;
    for (uint start = 0; start < side; start += TILE) {
        a_tile[y][x] = a[row * side + start + x];
        b_tile[y][x] = b[(start + y) * side + column];
        barrier(CLK_LOCAL_MEM_FENCE);
        for (uint k = 0; k < TILE; k++) {
            sum += a_tile[y][k] * b_tile[k][x];
        }
        barrier(CLK_LOCAL_MEM_FENCE);
    }
    product[row * side + column] = sum;
}
