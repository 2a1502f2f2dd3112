// 1 × OpCapability ShaderClockKHR
// 1 × OpReadClockKHR %v2uint
// 1 × OpExtInst Sqrt
// 1 × OpExecutionMode EarlyFragmentTests
// 1 × OpDecorate %facing BuiltIn FrontFacing
#version 450
#extension GL_EXT_spirv_intrinsics : require
spirv_execution_mode(9);
spirv_instruction(extensions = ["SPV_KHR_shader_clock"], capabilities = [5055], id = 5056) uvec2 clock(int scope);
spirv_instruction(set = "GLSL.std.450", id = 31) float root(float x);
spirv_decorate(11, 17) in bool facing;
layout(location = 0) out float result;

void main() { result = facing ? root(float(clock(3).x)) : 0.0; }
