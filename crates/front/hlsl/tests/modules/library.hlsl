// 1 × OpEntryPoint RayGenerationKHR "generate"
// 1 × OpEntryPoint AnyHitKHR "any_hit"
// 1 × OpEntryPoint IntersectionKHR "intersect"
// 1 × OpTraceRayKHR
// 1 × OpRayQueryProceedKHR
// 1 × OpIgnoreIntersectionKHR
struct [raypayload] Payload { float4 color : read(caller) : write(anyhit); };
RaytracingAccelerationStructure scene;
RWTexture2D<float4> image;

bool advance(RayQuery<RAY_FLAG_FORCE_OPAQUE> query) { return query.Proceed(); }
void ignore(inout Payload payload) { payload.color = 1; IgnoreHit(); }

[shader("raygeneration")]
void generate() {
    RayDesc ray = { float3(0, 0, 0), 0, float3(0, 0, 1), 100 };
    Payload payload = (Payload)0;
    TraceRay(scene, RAY_FLAG_NONE, ~0, 0, 1, 0, ray, payload);
    RayQuery<RAY_FLAG_FORCE_OPAQUE> query;
    query.TraceRayInline(scene, 0, 0xff, ray);
    advance(query);
    image[DispatchRaysIndex().xy] = payload.color + query.CommittedObjectToWorld3x4()[0];
}

[shader("anyhit")]
void any_hit(inout Payload payload, BuiltInTriangleIntersectionAttributes hit) {
    if (hit.barycentrics.x > ObjectToWorld()._14) ignore(payload);
}

[shader("intersection")]
void intersect() {
    BuiltInTriangleIntersectionAttributes hit = { 0, 1 };
    ReportHit(RayTCurrent(), 0, hit);
}
