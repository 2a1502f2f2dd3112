// vulkan1.1: SPV_EXT_shader_viewport_index_layer ShaderViewportIndexLayerEXT
#version 460
#extension GL_ARB_shader_viewport_layer_array : require
void main() { gl_Layer = 1; }
