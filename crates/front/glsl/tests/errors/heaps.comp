#version 460
#extension GL_EXT_descriptor_heap : require
#extension GL_EXT_structured_descriptor_heap : require

layout(buffer_type) uniform Settings { float scale; };
layout(buffer_type, binding = 0) buffer Bound { float x; } bound;
layout(binding = 1) buffer Counter { uint next; };
resourceheap float loose;
layout(heap_offset = next) resourceheap A { sampler s; Settings settings; float y; readonly Bound fixed_bound; } a;
samplerheap B { texture2D t; } b[2];

void take(Settings settings) {}

void main() {
    a.y = 1.0;
    a.settings.scale = 1.0;
    a.fixed_bound.x = 1.0;
}
