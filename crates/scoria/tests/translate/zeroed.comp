// to: hlsl
#version 450
#extension GL_EXT_null_initializer : require
layout(local_size_x = 4) in;
layout(binding = 0) buffer Result { uint total; };
shared uint counts[2] = {};

void main() {
    total = atomicAdd(counts[gl_LocalInvocationID.x % 2], 1u);
}
