// options: shifted
// 1 × %scene Binding 0
// 1 × %albedo Binding 10
// 1 × %normals Binding 11
// 1 × %normals DescriptorSet 1
// 1 × %nearest Binding 1
// 1 × %_Globals Binding 2
// 1 × %fixed Binding 3
// 1 × %queue Binding 4
// 1 × %counter_var_queue Binding 5
// 1 × %ResourceDescriptorHeap Binding 6
// 1 × OpVariable PushConstant
// 1 × SpecId 7
struct Scene { float4 tint; };
ConstantBuffer<Scene> scene : register(b0);
Texture2D albedo : register(t0);
Texture2D normals : register(t1, space1);
SamplerState nearest;
float exposure;
[[vk::binding(3)]] RWBuffer<float4> fixed : register(u5, space2);
AppendStructuredBuffer<float4> queue;
[[vk::push_constant]] Scene pushed;
[[vk::constant_id(7)]] const uint slot = 2;

float4 main() : SV_Target {
    Texture2D chosen = ResourceDescriptorHeap[slot];
    queue.Append(chosen[uint2(0, 0)]);
    return scene.tint * pushed.tint * exposure;
}
