#version 460
layout(local_size_x = 4) in;
uniform uint step;
layout(binding = 0, offset = 4) uniform atomic_uint;
layout(binding = 0) uniform atomic_uint up, down;
layout(binding = 1) buffer Seen { uint lowest; uint limit; };
void main() {
    atomicCounterAdd(up, step);
    atomicMin(lowest, atomicCounterDecrement(down));
    limit = gl_MaxDrawBuffers + gl_MaxComputeWorkGroupSize.y;
}
