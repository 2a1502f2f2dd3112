// flags: --layout argument-buffers.toml --msl-argument-buffers --msl-dynamic-offsets --msl-discrete-set 2 --msl-device-set 1 --msl-index 2.0=buffer:7 --msl-index push=buffer:9
#version 450
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_samplerless_texture_functions : require
layout(local_size_x = 1) in;
layout(set = 0, binding = 0) uniform Inline { vec4 tint; uint which; } settings;
layout(set = 0, binding = 2) buffer Floats { float values[]; } floats[2];
layout(set = 0, binding = 2) buffer Words { uint values[]; } words[];
layout(set = 1, binding = 0) uniform texture2D pictures[];
layout(set = 2, binding = 0) readonly buffer Scale { float factor; } scale;
layout(push_constant) uniform Push { uint at; } push;

void main() {
    floats[0].values[push.at] = texelFetch(pictures[settings.which], ivec2(0), 0).x * settings.tint.w * scale.factor;
    words[push.at].values[0] = words[push.at].values.length();
}
