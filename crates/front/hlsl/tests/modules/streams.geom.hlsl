// 1 × OpExecutionMode InputLines
// 1 × OpExecutionMode Invocations 2
// 1 × OpEmitVertex
// 1 × OpEndPrimitive
// 1 × BuiltIn Layer
struct Vertex { float4 place : SV_Position; bool lit : LIT; };
struct Layered : Vertex { uint layer : SV_RenderTargetArrayIndex; };

void emit(inout TriangleStream<Layered> stream, Vertex vertex, uint layer) {
    Layered layered = { vertex, layer };
    stream.Append(layered);
}

[maxvertexcount(2)] [instance(2)]
void main(line Vertex ends[2], uint layer : SV_GSInstanceID, inout TriangleStream<Layered> stream) {
    emit(stream, ends[0], layer);
    emit(stream, ends[1], layer);
    stream.RestartStrip();
}
