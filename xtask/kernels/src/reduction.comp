layout(local_size_x = GROUP) in;
layout(binding = 0) restrict readonly buffer Numbers { float numbers[]; };
layout(binding = 1) restrict writeonly buffer Sums { float sums[]; };
layout(push_constant) uniform Size { uint count; };
shared float partial[GROUP];

void main() {
    uint own = gl_LocalInvocationID.x;
    float sum = 0.0;
    for (uint k = 0; k < EACH; k++) {
        uint index = (gl_WorkGroupID.x * EACH + k) * GROUP + own;
        if (index < count) {
            sum += numbers[index];
        }
    }
    partial[own] = sum;
    for (uint apart = GROUP / 2; apart > 0; apart /= 2) {
        barrier();
        if (own < apart) {
            partial[own] += partial[own + apart];
        }
    }
    if (own == 0) {
        sums[gl_WorkGroupID.x] = partial[0];
    }
}
