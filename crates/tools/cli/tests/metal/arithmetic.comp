// flags:
#version 450
layout(local_size_x = 1) in;
layout(binding = 0) buffer Data { vec4 floats; ivec4 ints; uvec4 words; mat2 turn; } data;

void main() {
    precise float exact = dot(data.floats.xy, data.floats.zw) + data.floats.x;
    vec2 fraction = modf(data.floats.xy, data.floats.zw);
    data.floats.xy = vec2(exact, mod(fraction.x, 0.75) + radians(fraction.y));
    data.ints = ivec4(findMSB(data.ints.x), bitCount(data.words.x), data.ints.y % 3, bitfieldExtract(data.ints.z, 1, 3));
    data.words.xy = data.words.xy << data.ints.zz;
    data.words.z = packHalf2x16(fraction) + packUnorm4x8(data.floats);
    data.turn = inverse(data.turn + mat2(8.0));
}
