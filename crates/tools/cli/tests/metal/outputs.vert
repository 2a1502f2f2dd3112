// flags: --msl-multiview --invert-y --target-env vulkan1.1
// Attributes that share a location share a member, and composites are taken apart.
#version 460
#extension GL_EXT_multiview : require
layout(location = 0, component = 0) in vec3 place;
layout(location = 0, component = 3) in float size;
layout(location = 0) out Surface { mat2 turn; flat int draw; } surface;
invariant gl_Position;
out float gl_ClipDistance[1];
out float gl_CullDistance[1];

void main() {
    gl_Position = vec4(place, gl_ViewIndex);
    if (size == 0.0) return;
    gl_ClipDistance[0] = gl_CullDistance[0] = size;
    surface.turn = mat2(gl_InstanceIndex);
    surface.draw = gl_DrawID;
}
