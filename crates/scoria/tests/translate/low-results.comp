// to: 310es
#version 450
layout(binding = 0) buffer Data { uint word; uint highest; int scaled; float sum; };
void main() {
    highest = uint(findMSB(word));
    scaled = bitCount(word) * 100000;
    sum = unpackHalf2x16(word).x * 3.0;
}
