struct Payload {
    float3 color;
};

[shader("miss")]
void Miss(inout Payload payload) {
    payload.color = WorldRayDirection();
}
