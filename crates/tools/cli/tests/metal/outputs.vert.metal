// warning: the built-in CullDistance reaches the fragment shader, but Metal culls nothing by it
#include <metal_stdlib>

using namespace metal;

struct Surface {
    float2x2 turn;
    int draw;
};

static inline void shade(thread float3& place_1, thread float& size, thread Surface& surface, thread int& gl_ViewIndex, thread int& gl_InstanceIndex, thread int& gl_DrawID, thread float4& gl_Position, thread float (&gl_CullDistance)[1], thread float (&gl_ClipDistance)[1], thread float4& place) {
    place_1 = place.xyz;
    size = place.w;
    gl_Position = float4(place_1, float(gl_ViewIndex));
    if (size == 0.0f) {
        gl_Position.y = -gl_Position.y;
        return;
    }
    gl_CullDistance[0] = size;
    gl_ClipDistance[0] = size;
    float _1 = float(gl_InstanceIndex);
    surface.turn = float2x2(float2(_1, 0.0f), float2(0.0f, _1));
    surface.draw = gl_DrawID;
    gl_Position.y = -gl_Position.y;
}

struct main0_in {
    float4 place [[attribute(0)]];
};

struct main0_out {
    float2 surface_turn_0 [[user(locn0)]];
    float2 surface_turn_1 [[user(locn1)]];
    int surface_draw [[user(locn2)]];
    float4 gl_Position [[position, invariant]];
    float cull0 [[user(cull0)]];
    float spvClipDistance [[clip_distance]][1];
    float clip0 [[user(clip0)]];
    uint spvLayer [[render_target_array_index]];
};

vertex main0_out main0(
    main0_in in [[stage_in]],
    constant uint* spvViewMask [[buffer(24)]],
    constant uint* spvDrawIndex [[buffer(19)]],
    uint spvInstanceIndex [[instance_id]],
    uint spvBaseInstance [[base_instance]]) {
    main0_out out = {};
    float3 place_1;
    float size;
    Surface surface = Surface{};
    int gl_ViewIndex;
    int gl_InstanceIndex;
    int gl_DrawID;
    float gl_CullDistance[1] = {};
    float gl_ClipDistance[1] = {};
    gl_ViewIndex = int(spvViewMask[0] + (spvInstanceIndex - spvBaseInstance) % spvViewMask[1]);
    gl_InstanceIndex = int(spvBaseInstance + (spvInstanceIndex - spvBaseInstance) / spvViewMask[1]);
    gl_DrawID = int(spvDrawIndex[0]);
    shade(place_1, size, surface, gl_ViewIndex, gl_InstanceIndex, gl_DrawID, out.gl_Position, gl_CullDistance, gl_ClipDistance, in.place);
    out.surface_turn_0 = surface.turn[0];
    out.surface_turn_1 = surface.turn[1];
    out.surface_draw = surface.draw;
    out.cull0 = gl_CullDistance[0];
    out.spvClipDistance[0] = gl_ClipDistance[0];
    out.clip0 = gl_ClipDistance[0];
    out.spvLayer = uint(gl_ViewIndex) - spvViewMask[0];
    return out;
}
