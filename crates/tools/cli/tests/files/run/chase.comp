#version 450
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Sum { uint value; };
layout(buffer_reference) readonly buffer Link { Sum next; };
layout(push_constant) uniform Push { Link link; };

void main() {
    link.next.value += 2;
}
