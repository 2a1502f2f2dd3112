// vulkan1.0: ClipDistance Geometry GeometryPointSize MultiViewport
#version 460
layout(points) in;
layout(points, max_vertices = 1) out;
void main() { gl_ClipDistance[0] = gl_in[0].gl_PointSize; gl_ViewportIndex = 1; gl_Layer = 1; EmitVertex(); }
