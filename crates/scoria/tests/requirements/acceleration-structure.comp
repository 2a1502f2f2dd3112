// vulkan1.2: RayQueryKHR SPV_KHR_ray_query
#version 460
#extension GL_EXT_ray_query : require
layout(binding = 0) uniform accelerationStructureEXT scene;
void main() {}
