#include <metal_stdlib>

using namespace metal;

struct main0_in {
    float2 place [[attribute(0)]];
};

vertex void main0(
    main0_in in [[stage_in]],
    uint spvVertexIndex [[vertex_id]]) {
    int gl_VertexIndex = int(spvVertexIndex);
    os_log_default.log("\"%d\" is 100%% at %1.2f, %1.2f\?\?/\n", gl_VertexIndex, in.place.x, in.place.y);
}
