// vulkan1.1: GroupNonUniformClustered
#version 460
#extension GL_KHR_shader_subgroup_clustered : require
layout(binding = 0) buffer Out { uint n; };
void main() { n = subgroupClusteredAdd(gl_SubgroupSize, 2); }
