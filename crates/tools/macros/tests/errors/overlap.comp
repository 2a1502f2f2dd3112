#version 450
#extension GL_EXT_scalar_block_layout : require
struct Sum { double total; uint count; };
layout(binding = 0, scalar) buffer Sums { Sum sums[2]; uint flags; };
void main() {}
