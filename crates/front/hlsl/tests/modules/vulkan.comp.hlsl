// 1 × OpMemoryModel PhysicalStorageBuffer64
// 1 × OpLoad Aligned 16
// 1 × OpReadClockKHR
// 1 × OpExtInst Sinh
// 1 × OpString "%u"
// 1 × OpExecutionMode DerivativeGroupQuadsKHR
// 1 × OpGroupNonUniformIAdd PartitionedExclusiveScanEXT
// 1 × OpTypeSampledImage
// 0 × OpSampledImage
struct Node { vk::BufferPointer<Node> next; uint value; };
struct Start { vk::BufferPointer<Node> first; uint64_t address; };
[[vk::push_constant]] Start start;
[[vk::combinedImageSampler, vk::binding(0)]] Texture2D image;
[[vk::combinedImageSampler, vk::binding(0)]] SamplerState smooth;

[[vk::ext_instruction(19, "GLSL.std.450")]] float spelled_sinh(float value);

[numthreads(2, 2, 1)]
void main(uint2 id : SV_DispatchThreadID) {
    float4 loaded = vk::RawBufferLoad<float4>(start.address, 16) + image.Sample(smooth, id);
    vk::RawBufferStore(start.address, spelled_sinh(loaded.x) + vk::ReadClock(vk::SubgroupScope));
    start.first.Get().next.Get().value = WaveMultiPrefixSum(id.x, WaveMatch(id.y));
    printf("%u", id.x);
}
