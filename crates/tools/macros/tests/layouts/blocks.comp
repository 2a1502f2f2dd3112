#version 460
#extension GL_EXT_buffer_reference : require
#extension GL_EXT_scalar_block_layout : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x = 8, local_size_y_id = 1) in;
layout(constant_id = 0) const int TAPS = 3;

struct Light { vec3 direction; float power; bool is_on; };
struct Weight { float value; };

layout(binding = 0) uniform Scene {
    float time;
    vec3 eye;
    mat3 rotation;
    layout(row_major) mat4x3 place;
    float samples[40];
    Light sun;
    Light lamps[2];
    Weight weights[2];
    ivec2 size;
} scene;

layout(binding = 1) buffer Tight {
    Weight first;
    float after;
    vec3 corners[2];
    mat2 turns[2][3];
    float16_t small;
    int8_t tiny;
    double large;
    Light lights[];
} tight[2];

struct Sum { double total; uint count; };
layout(binding = 2, scalar) buffer Scalars { mat3 rotation; vec3 points[TAPS]; Sum sum; uint last; };
layout(binding = 3) buffer Tail { double total; uint count; float values[]; };

layout(buffer_reference) buffer Node;
layout(buffer_reference) buffer Node { Node next; int key; };

layout(push_constant) uniform Push { layout(offset = 16) Node head; layout(offset = 4) uint flags; };

// Names that mean something else in Rust.
struct f32 { float type; float self; float self_; };
layout(binding = 4) buffer Default { f32 gen; vec4 _padding_12; };

void main() { values[0] = scene.time; }
