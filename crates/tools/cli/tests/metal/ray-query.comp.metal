#include <metal_stdlib>
#include <metal_raytracing>

using namespace metal;

inline raytracing::intersection_params spvIntersectionParams(uint flags) {
    using namespace raytracing;
    intersection_params params;
    params.accept_any_intersection((flags & 0x4u) != 0u);
    if (flags & 0x3u) params.force_opacity(flags & 0x1u ? forced_opacity::opaque : forced_opacity::non_opaque);
    if (flags & 0x30u) params.set_triangle_cull_mode(flags & 0x10u ? triangle_cull_mode::back : triangle_cull_mode::front);
    if (flags & 0xc0u) params.set_opacity_cull_mode(flags & 0x40u ? opacity_cull_mode::opaque : opacity_cull_mode::non_opaque);
    if (flags & 0x300u) params.set_geometry_cull_mode(flags & 0x100u ? geometry_cull_mode::triangle : geometry_cull_mode::bounding_box);
    return params;
}

struct Hit {
    packed_float3 direction;
    float distance_1;
    int instance;
};

kernel void main0(
    raytracing::acceleration_structure<raytracing::instancing> scene [[buffer(0)]],
    device Hit& hit [[buffer(1)]]) {
    raytracing::intersection_query<raytracing::instancing, raytracing::triangle_data> query;
    query.reset(raytracing::ray(float3(0.0f), float3(hit.direction), 0.01f, 100.0f), scene, 255u & 255u, spvIntersectionParams(4u));
    while (query.next()) {
        if (uint(query.get_candidate_intersection_type()) - 1u == 0u) {
            query.commit_triangle_intersection();
        }
    }
    hit.distance_1 = query.get_committed_distance();
    hit.instance = int(query.get_committed_user_instance_id());
}
