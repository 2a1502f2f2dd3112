// A function is made once for each format of image that it is given.
// 3 × OpFunction
// 3 × OpFunctionCall
// 0 × OpTypeImage Unknown
#version 450
layout(binding = 0, r32f) uniform image2D depth;
layout(binding = 1, rgba8) uniform image2D colors[2];

void clear(image2D image) { imageStore(image, ivec2(0), vec4(0)); }

void main() {
    clear(depth);
    clear(colors[0]);
    clear(colors[1]);
}
