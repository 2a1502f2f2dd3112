// to: glsl 450 hlsl
#version 460
#extension GL_EXT_ray_tracing : require
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_nonuniform_qualifier : require
#extension GL_EXT_debug_printf : require
layout(buffer_reference) buffer Node { Node next; uint image; };
layout(shaderRecordEXT) buffer Record { Node first; };
layout(binding = 0) uniform accelerationStructureEXT world;
layout(binding = 1) uniform sampler2D images[];
layout(location = 0) rayPayloadInEXT vec3 color;
layout(location = 5) rayPayloadEXT bool lit;
hitAttributeEXT vec2 weights;

void main() {
    traceRayEXT(world, 0, 255, 0, 0, 1, gl_WorldRayOriginEXT, 0.1, vec3(0, 1, 0), gl_HitTEXT, 5);
    debugPrintfEXT("\"hit\"\t%d\n", gl_PrimitiveID);
    color = lit ? textureLod(images[nonuniformEXT(first.next.image)], weights, 0).rgb : vec3(0);
}
