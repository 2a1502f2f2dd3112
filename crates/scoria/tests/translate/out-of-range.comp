// to: glsl-O hlsl-O
#version 450
#extension GL_EXT_control_flow_attributes : enable

layout(binding = 0) buffer Cells { int has_neighbour[2]; float pair[2]; vec2 lanes; float rest[]; };
shared float tile[2];

// Unrolling makes constants of indices that a guard keeps from being used.
void main() {
    [[unroll]] for (int i = 0; i < 2; i++) {
        tile[i] = pair[i];
        if (has_neighbour[i] != 0) pair[i] += pair[i - 1] + tile[i + 1] + rest[i - 1] + (lanes * 2.0)[i + 1];
    }
}
