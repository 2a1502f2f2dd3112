#version 410
layout(location = 0) varying float shade;
layout(location = 1) attribute float weight;
void main() {}
