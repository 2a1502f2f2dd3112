float4 main(float3 direction : DIRECTION) : SV_Target {
    return float4(abs(direction), 1);
}
