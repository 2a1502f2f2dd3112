Texture2D textures[2];
static Texture2D unset;

float4 main(uint index : INDEX) : SV_Target {
    float4 first = textures[index][uint2(0, 0)];
    return first + unset[uint2(0, 0)];
}
