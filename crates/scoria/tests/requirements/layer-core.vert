// vulkan1.2: DrawParameters ShaderLayer
#version 460
#extension GL_ARB_shader_viewport_layer_array : require
void main() { gl_Layer = gl_DrawID; }
