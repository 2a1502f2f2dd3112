#version 450
layout(local_size_x = 4) in;
layout(binding = 0) buffer Data { uint far; uint values[]; };
shared uint tile[4];

void main() {
    uint own = gl_LocalInvocationIndex;
    uint table[3] = uint[](1, 2, 3);
    table[far] = tile[far];
    values[far + own] = table[far];
    atomicAdd(values[far], 1);
    values[own] += values[far * 4 + 9] + 1;
}
