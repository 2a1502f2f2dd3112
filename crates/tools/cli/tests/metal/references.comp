// flags: --target-env vulkan1.2 --msl-wrap-signed-integers
#version 450
#extension GL_EXT_buffer_reference2 : require
#extension GL_EXT_scalar_block_layout : require
layout(local_size_x = 1) in;
layout(buffer_reference) buffer Node;
layout(buffer_reference, scalar, buffer_reference_align = 4) buffer Node { Node next; vec3 place; int weight; };
layout(buffer_reference, std430) coherent buffer Total { mat2 turn; int sum; };
layout(push_constant) uniform Roots { Node first; Total total; } roots;

void main() {
    Node node = roots.first.next;
    roots.total.sum = node.weight * 0x10001 - (node + 1).weight;
    node.place.xy = roots.total.turn * node.place.yz;
}
