// vulkan1.2: StorageBuffer16BitAccess StorageBuffer8BitAccess StoragePushConstant16
#version 460
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
layout(binding = 0) buffer Narrow { float16_t h; uint8_t b; };
layout(push_constant) uniform Pushed { int16_t s; };
void main() { h = float16_t(float(uint(b)) + float(int(s))); }
