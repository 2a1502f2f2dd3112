// vulkan1.0: Float16 SPV_KHR_16bit_storage StorageBuffer16BitAccess
#version 460
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(binding = 0) buffer Narrow { float16_t h; int16_t only_stored; };
double never_called(int64_t x) { return double(x); }
void main() { h *= h; }
