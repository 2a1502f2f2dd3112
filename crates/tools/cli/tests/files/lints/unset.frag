#version 450
layout(location = 0) flat in int mode;
layout(location = 0) out vec4 color;
void fill(out float x) { x = 1.0; }
void main() {
    float sometimes, never, both, lent, looped, cased, summed;
    vec4 parts;
    if (mode > 0) { sometimes = 1.0; both = 1.0; } else { both = 2.0; }
    fill(lent);
    parts.xy = vec2(0.0);
    for (int i = 0; i < mode; i++) { looped = 1.0; summed += 1.0; }
    switch (mode) { case 0: cased = 1.0; break; case 1: return; default: cased = 2.0; }
    color = parts + both + lent + looped + cased;
    color.x += sometimes;
    color.y += never;
}
