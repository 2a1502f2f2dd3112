// 1 × %type_Block 1 Offset 4
// 1 × %type_Block 3 Offset 32
// 1 × %type_Block 3 RowMajor
// 1 × %type_Block 4 Offset 80
// 1 × %type_Block 4 ColMajor
// 1 × %type_Block 5 Offset 112
// 1 × %type_Block 6 Offset 160
struct Inner { float3 f; };
cbuffer Block {
    float a;
    float3 b;
    Inner c;
    float2x3 d;
    row_major float2x3 e;
    int f[3];
    float g;
};

float4 main() : SV_Target { return g; }
