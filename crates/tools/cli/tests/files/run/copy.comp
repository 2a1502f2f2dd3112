#version 450
layout(local_size_x = 3) in;
layout(binding = 0) uniform sampler2D picture;
layout(binding = 1, rgba8ui) writeonly uniform uimage2D copy;

void main() {
    ivec2 at = ivec2(gl_GlobalInvocationID.xy);
    imageStore(copy, at, uvec4(round(texelFetch(picture, at, 0) * 255.0)));
}
