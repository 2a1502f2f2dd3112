#pragma once
struct Light { vec3 direction; float power; };
layout(set = 0, binding = 0) uniform Camera { layout(row_major) mat4 view; Light lights[2]; } camera;
