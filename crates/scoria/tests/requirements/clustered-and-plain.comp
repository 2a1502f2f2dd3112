// vulkan1.1: GroupNonUniformArithmetic GroupNonUniformClustered
#version 460
#extension GL_KHR_shader_subgroup_clustered : require
#extension GL_KHR_shader_subgroup_arithmetic : require
layout(binding = 0) buffer Out { uint n; };
void main() { n = subgroupAdd(subgroupClusteredAdd(n, 2)); }
