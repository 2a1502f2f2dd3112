float4 VSMain(float3 place : POSITION) : SV_Position {
    return float4(place, 1);
}

float4 PSMain() : SV_Target {
    return 1;
}
