// to: glsl hlsl
// No packing of GLSL has both kinds of matrix in one struct, so the buffer is read as words.
struct Both { row_major float2x2 rows; column_major float2x2 columns; };
RWStructuredBuffer<Both> both;

[numthreads(1, 1, 1)]
void main(uint index : SV_GroupIndex) { both[index].rows[1] = both[index].columns[0]; }
