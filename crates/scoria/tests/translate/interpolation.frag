// to: hlsl
#version 450
#extension GL_ARB_post_depth_coverage : require
layout(post_depth_coverage) in;
layout(location = 0) in vec4 tint;
struct Layer { vec2 uv; };
layout(location = 1) in Layers { Layer all[2]; flat float level; flat int layer; } layers;
layout(location = 0) out vec4 colors[2];

vec2 nudged(vec2 offset) { return interpolateAtOffset(layers.all[layers.layer].uv, offset); }

void main() {
    colors[0] = interpolateAtCentroid(tint) * interpolateAtCentroid(layers.level);
    if (gl_SampleMaskIn[0] == 1) return;
    if (tint.a == 0.0) discard;
    colors[1] = vec4(nudged(gl_PointCoord - 0.25), interpolateAtSample(tint.y, 2), 1.0);
}
