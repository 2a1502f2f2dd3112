// 1 × OpExecutionMode OutputVertices 3
// 1 × OpExecutionMode SpacingFractionalOdd
// 1 × OpControlBarrier
// 1 × %out_var_CENTER Location 0
// 1 × %out_var_CENTER Patch
// 1 × %out_var_NORMAL Location 1
// 2 × BuiltIn ClipDistance
struct Point { float4 place : SV_Position; float3 normal : NORMAL; float2 clip : SV_ClipDistance; };
struct Factors { float edges[3] : SV_TessFactor; float inside : SV_InsideTessFactor; float3 center : CENTER; };

Factors constants(const OutputPatch<Point, 3> points, uint patch : SV_PrimitiveID) {
    Factors factors = { 1, 2, 3, patch, points[2].normal };
    return factors;
}

[domain("tri")] [partitioning("fractional_odd")] [outputtopology("triangle_cw")]
[outputcontrolpoints(3)] [patchconstantfunc("constants")]
Point main(InputPatch<Point, 4> points, uint index : SV_OutputControlPointID) { return points[index]; }
