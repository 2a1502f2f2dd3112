// to: 320es 330
#version 450
layout(location = 0) in vec4 corners[2];
void main() { gl_Position = corners[0] + corners[1]; }
