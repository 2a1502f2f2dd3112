#include <metal_stdlib>

using namespace metal;

static inline float3 fetched(thread float4& albedo) {
    return albedo.xyz;
}

struct main0_out {
    float3 colour [[color(0)]];
};

fragment main0_out main0(
    float4 albedo [[color(1)]]) {
    main0_out out = {};
    out.colour = fetched(albedo);
    if (out.colour.x < 0.1f) {
        discard_fragment();
        return {};
    }
    return out;
}
