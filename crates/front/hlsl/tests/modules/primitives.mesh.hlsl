// 1 × OpExecutionMode OutputPrimitivesEXT 1
// 1 × BuiltIn PrimitiveTriangleIndicesEXT
// 2 × PerPrimitiveEXT
// 1 × OpVariable TaskPayloadWorkgroupEXT
struct Payload { float scales[4]; };
struct Vertex { float4 place : SV_Position; float2 uv : UV; };
struct Primitive { bool culled : SV_CullPrimitive; bool odd : ODD; };

[numthreads(3, 1, 1)] [outputtopology("triangle")]
void main(uint index : SV_GroupIndex, in payload Payload payload, out vertices Vertex vertices[3],
          out indices uint3 triangles[1], out primitives Primitive primitives[1]) {
    SetMeshOutputCounts(3, 1);
    vertices[index] = (Vertex)payload.scales[index];
    vertices[index].uv.y = 1;
    triangles[0] = uint3(0, 1, 2);
    primitives[0].culled = false;
    primitives[0].odd = true;
}
