// A reference's own qualifier applies to what is reached through it.
// 1 × OpMemoryModel Vulkan
// 1 × OpStore Aligned|MakePointerAvailable|NonPrivatePointer
// 1 × OpStore Aligned
#version 450
#extension GL_EXT_buffer_reference : require
layout(buffer_reference) buffer Counter { uint value; };
layout(push_constant) uniform Start { Counter counter; };

void main() {
    coherent Counter seen = counter;
    seen.value = 1u;
    counter.value = 2u;
}
