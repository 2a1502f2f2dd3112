// flags:
// Functions take the globals that they reach. A table that is only read is a constant.
#version 450
layout(local_size_x = 8) in;
layout(binding = 0) buffer Counts { uint values[]; } counts;
layout(binding = 1) uniform Settings { uint bias; } settings;
layout(constant_id = 3) const uint SCALE = 2;
shared uint tile[8];
uint calls = 0;

void publish(uint value) { counts.values[gl_LocalInvocationIndex] = value + counts.values.length(); }

void gather(inout uint total) {
    for (int i = 0; i < 8; i++) total += tile[i] * settings.bias;
    calls++;
}

uint[2] swapped(uint pair[2]) { return uint[2](pair[1], pair[0]); }

void main() {
    uint thread = gl_LocalInvocationIndex;
    tile[thread] = counts.values[thread] * SCALE;
    barrier();
    uint total = 0;
    gather(total);
    publish(swapped(uint[2](total, calls))[thread & 1]);
}
