// With the storage extensions alone, narrow types are only loaded, stored and converted.
// 0 × OpCapability Float16
// 0 × OpCapability Int16
// 0 × OpCapability Int8
// 1 × OpCapability StorageBuffer16BitAccess
#version 450
#extension GL_EXT_shader_16bit_storage : require
#extension GL_EXT_shader_8bit_storage : require
layout(binding = 0) buffer Data { f16vec2 pair; float16_t single; uint16_t count; int8_t small; };

void main() {
    pair = f16vec2(float(single), 1);
    single = float16_t(0);
    small = int8_t(int(count) + int(float(pair.y)));
    count = uint16_t(bool(small));
}
