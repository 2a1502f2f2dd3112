// flags:
#version 450
layout(location = 0) centroid in vec2 uv;
layout(location = 1) noperspective in vec4 tints[2];
layout(location = 3) flat in int which;
layout(location = 0, index = 0) out vec4 colour;
layout(location = 0, index = 1) out vec4 blend;

void main() {
    colour = vec4(uv, interpolateAtSample(uv.x, gl_SampleID), gl_FragCoord.x);
    blend = interpolateAtOffset(tints[which], vec2(0.25));
    gl_SampleMask[0] = gl_SampleMaskIn[0];
}
