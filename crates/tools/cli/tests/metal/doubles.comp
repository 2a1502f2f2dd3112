// flags: --msl-version 2.2
#version 450
layout(constant_id = 1) const double SCALE = 0.1;
layout(binding = 0) buffer Data { float narrow; dvec2 wide; double copy; uvec2 words; };

void main() {
    narrow = float(wide.y) * float(sqrt(2.0lf) * 3.0lf);
    copy = narrow > 0.0 ? SCALE : wide.x;
    wide = dvec2(vec2(narrow, 1.0));
    words = unpackDouble2x32(copy);
}
