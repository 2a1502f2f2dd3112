#include <metal_stdlib>

using namespace metal;

struct main0_in {
    interpolant<float2, interpolation::perspective> uv_interpolant [[user(locn0)]];
    interpolant<float4, interpolation::no_perspective> tints_0_interpolant [[user(locn1)]];
    interpolant<float4, interpolation::no_perspective> tints_1_interpolant [[user(locn2)]];
    int which [[user(locn3)]];
};

struct main0_out {
    float4 colour [[color(0), index(0)]];
    float4 blend [[color(0), index(1)]];
    uint spvSampleMask_1 [[sample_mask]];
};

fragment main0_out main0(
    main0_in in [[stage_in]],
    uint spvSampleId [[sample_id]],
    float4 spvFragCoord [[position]],
    uint spvSampleMask [[sample_mask]]) {
    main0_out out = {};
    float4 _1[2];
    float4 tints[2];
    int gl_SampleMask[1] = {};
    int gl_SampleMaskIn[1];
    int gl_SampleID = int(spvSampleId);
    float4 gl_FragCoord = float4(floor(spvFragCoord.xy) + get_sample_position(spvSampleId), spvFragCoord.zw);
    gl_SampleMaskIn[0] = int(spvSampleMask & (1u << spvSampleId));
    float2 uv = in.uv_interpolant.interpolate_at_centroid();
    tints[0] = in.tints_0_interpolant.interpolate_at_center();
    tints[1] = in.tints_1_interpolant.interpolate_at_center();
    out.colour = float4(uv, in.uv_interpolant.interpolate_at_sample(uint(gl_SampleID)).x, gl_FragCoord.x);
    float2 _2 = float2(0.25f) + float2(0.5f);
    _1[0] = in.tints_0_interpolant.interpolate_at_offset(_2);
    _1[1] = in.tints_1_interpolant.interpolate_at_offset(_2);
    out.blend = _1[in.which];
    gl_SampleMask[0] = gl_SampleMaskIn[0];
    out.spvSampleMask_1 = uint(gl_SampleMask[0]);
    return out;
}
