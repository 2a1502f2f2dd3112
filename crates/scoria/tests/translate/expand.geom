// to: glsl 320es hlsl
#version 450
layout(points) in;
layout(line_strip, max_vertices = 2) out;
layout(location = 0) in Vertex { vec3 tint; flat int layer; } vertices[];
layout(location = 0) out vec3 tint;
out float gl_ClipDistance[1];

void emit(float offset) {
    gl_Position = gl_in[0].gl_Position + offset;
    gl_ClipDistance[0] = offset;
    gl_Layer = vertices[0].layer + gl_PrimitiveIDIn;
    tint = vertices[0].tint;
    EmitVertex();
}

void main() {
    emit(-1.0);
    emit(1.0);
    EndPrimitive();
}
