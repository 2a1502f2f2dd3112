// 1 × OpEmitMeshTasksEXT
// 1 × OpVariable TaskPayloadWorkgroupEXT
// 0 × OpVariable Workgroup
struct Payload { uint count; };
groupshared Payload shared_payload;

[numthreads(32, 1, 1)]
void main() {
    shared_payload.count = WaveActiveCountBits(WaveGetLaneIndex() > 3);
    DispatchMesh(shared_payload.count, 1, 1, shared_payload);
}
