#version 450
#define BASE 100
#line BASE + 1
__LINE__
#line 7 3
__LINE__ __FILE__
#line 20 "C:\shaders\named.glsl"
#error in the named file
#line 30
#error still there
