struct Particle { float3 position; float2 velocity; };
cbuffer Frame { float3x4 view; float step; };
RWStructuredBuffer<Particle> particles;
float gain;

[numthreads(WIDTH, 1, 1)]
void advance(uint id : SV_DispatchThreadID) { particles[id].position.xy += particles[id].velocity * step * gain; }
