// Each access is aligned to what its reference promises and its offset keeps.
// 1 × OpTypeForwardPointer
// 2 × OpLoad Aligned 16
// 1 × OpLoad Aligned 8
// 1 × OpStore Aligned 4
// 1 × OpIAdd %long_48
#version 450
#extension GL_EXT_buffer_reference2 : require
layout(buffer_reference) buffer Node;
layout(buffer_reference) buffer Node { Node next; vec2 size; vec4 color; float weights[4]; };
layout(push_constant) uniform Start { Node first; };

void main() {
    Node node = first.next + 1;
    node.weights[gl_LocalInvocationIndex] = node.size.xy.length() + dot(node.size, node.color.xy);
}
