#include <metal_stdlib>

using namespace metal;

struct main0_in {
    float2 place [[attribute(0)]];
};

vertex void main0(
    main0_in in [[stage_in]],
    uint spvVertexIndex [[vertex_id]]) {
    int gl_VertexIndex = int(spvVertexIndex);
    float2 _1 = in.place;
    os_log_default.log("\"%d\" is 100%% at %1.2f, %1.2f\?\?/\n", gl_VertexIndex, _1.x, _1.y);
}
