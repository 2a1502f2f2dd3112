// Equal expressions of specialization constants give equal types.
// target: vulkan1.3
// 3 × OpTypeCooperativeMatrixKHR
// 1 × OpCooperativeMatrixMulAddKHR MatrixASignedComponentsKHR|MatrixCSignedComponentsKHR|MatrixResultSignedComponentsKHR
// 1 × OpCooperativeMatrixLengthKHR
// 1 × OpExecutionModeId LocalSizeId
#version 450
#extension GL_KHR_cooperative_matrix : require
#extension GL_KHR_memory_scope_semantics : require
#extension GL_EXT_shader_explicit_arithmetic_types : require
layout(local_size_x_id = 0) in;
layout(constant_id = 1) const int SIZE = 32;
layout(binding = 0) buffer Data { int words[]; };

void main() {
    coopmat<int8_t, gl_ScopeSubgroup, SIZE / 2, 16, gl_MatrixUseA> a;
    coopMatLoad(a, words, 0, 4, gl_CooperativeMatrixLayoutRowMajor);
    coopmat<int, gl_ScopeSubgroup, SIZE / 2, 8, gl_MatrixUseAccumulator> sum =
        coopmat<int, gl_ScopeSubgroup, SIZE / 2, 8, gl_MatrixUseAccumulator>(0);
    sum = coopMatMulAdd(a, coopmat<uint8_t, gl_ScopeSubgroup, 16, 8, gl_MatrixUseB>(1), sum);
    for (int i = 0; i < sum.length(); ++i) sum[i] += i;
    coopMatStore(sum, words, 0, 8, gl_CooperativeMatrixLayoutRowMajor);
}
