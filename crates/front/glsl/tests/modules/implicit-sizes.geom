// 1 × OpTypeArray %gl_PerVertex_0 %uint_3
// 1 × OpTypeArray %float %uint_5
// 1 × OpExecutionMode Invocations 1
// 1 × OpDecorate XfbStride 32
// 1 × OpMemberDecorate 1 Offset 8
#version 450
layout(location = 0) in float weight[];
layout(triangles) in;
layout(points, max_vertices = 1) out;
layout(location = 0, xfb_offset = 0) out Captured { float a; dvec3 b; };

void main() {
    gl_ClipDistance[4] = weight[weight.length() - 1] + gl_in[0].gl_Position.x;
    EmitVertex();
}
