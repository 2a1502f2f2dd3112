vec4 tint() { return vec3(1.0); }
