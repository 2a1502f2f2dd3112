layout(local_size_x = TILE, local_size_y = TILE) in;
layout(binding = 0) readonly buffer A { float a[]; };
layout(binding = 1) readonly buffer B { float b[]; };
layout(binding = 2) writeonly buffer C { float c[]; };

shared float tile_a[TILE][TILE];
shared float tile_b[TILE][TILE];

void main() {
    uvec2 cell = gl_GlobalInvocationID.xy, own = gl_LocalInvocationID.xy;
    float sum = 0.0;
    for (uint start = 0; start < SIDE; start += TILE) {
        tile_a[own.y][own.x] = a[cell.y * SIDE + start + own.x];
        tile_b[own.y][own.x] = b[(start + own.y) * SIDE + cell.x];
        barrier();
        for (uint k = 0; k < TILE; k++) {
            sum += tile_a[own.y][k] * tile_b[k][own.x];
        }
        barrier();
    }
    c[cell.y * SIDE + cell.x] = sum;
}
