// to: 320es 450
#version 450
layout(binding = 0) buffer Data { uint word; } all[2];
void main() { all[gl_WorkGroupID.x].word = 1u; }
