#version 450
#pragma shader_stage(compute)
layout(local_size_x = SIZE) in;
void main() {}
