#version 450
struct Light { vec3 position; float radius; };
layout(location = 0) out vec4 color;
float shade(Light light, vec3 normal) { return light.raduis; }
float shade(Light light) { return 1.0; }

void main() {
    Light light;
    Ligth other;
    colour = vec4(other.radius);
    color.xyzq = gl_FragCord;
    color.x = shade(light, 1.0) + shadr(light) + clamp(color, true) + colour.x;
    color = normalise(color) + texture(color, 1);
    gl_FragColor = color;
    float light;
}
