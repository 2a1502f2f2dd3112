// warning: `ramp` must be a 2D texture of one row: Metal has no 1D depth textures
#include <metal_stdlib>

using namespace metal;

inline uint2 spvTexelBufferCoord(uint index) { return uint2(index % 4096u, index / 4096u); }

static inline float lit(depth2d<float> shadow, sampler comparer, thread float4& place) {
    float3 _1 = place.xyw;
    float _2 = _1.z;
    return shadow.sample_compare(comparer, _1.xy / float2(_2, _2), place.z / _2);
}

struct main0_in {
    float4 place [[user(locn0)]];
    int which [[user(locn1)]];
};

struct main0_out {
    float4 colour [[color(0)]];
};

fragment main0_out main0(
    main0_in in [[stage_in]],
    texture2d_array<float> layers [[texture(0)]],
    sampler layersSmplr [[sampler(0)]],
    depth2d<float> shadow [[texture(1)]],
    sampler comparer [[sampler(1)]],
    array<texturecube<float>, 2> sky [[texture(2)]],
    array<sampler, 2> skySmplr [[sampler(2)]],
    texture2d<uint> table [[texture(4)]],
    texture2d<float, access::write> trace [[texture(5)]],
    texture2d<float> photo [[texture(6)]],
    sampler photoSmplr [[sampler(4)]],
    depth2d<float> ramp [[texture(7)]],
    sampler rampSmplr [[sampler(5)]],
    float4 gl_FragCoord [[position]]) {
    main0_out out = {};
    float3 _3 = in.place.xyz;
    float _4 = lit(shadow, comparer, in.place);
    float3 _5 = in.place.xyz;
    out.colour = layers.sample(layersSmplr, _3.xy, uint(max(rint(_3.z), 0.0f)), level(2.0f), int2(1, -1)) * _4 * ramp.sample_compare(rampSmplr, float2(_5.x, 0.5f), _5.z);
    out.colour += sky[in.which].sample(skySmplr[in.which], in.place.xyz, gradientcube(dfdx(in.place.xyz), dfdy(in.place.xyz)));
    float2 _6 = in.place.xy;
    out.colour += float4(photo.gather(photoSmplr, _6, int2(0), component::y).w, photo.gather(photoSmplr, _6, int2(2, 0), component::y).w, photo.gather(photoSmplr, _6, int2(0, 2), component::y).w, photo.gather(photoSmplr, _6, int2(2), component::y).w) + float4(float(table.read(spvTexelBufferCoord(uint(in.which))).x));
    trace.write(out.colour, uint2(int2(photo.get_width(0u), photo.get_height(0u)) - int2(gl_FragCoord.xy)));
    return out;
}
