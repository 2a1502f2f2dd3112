float4 main(float4 place : POSITION) : SV_Position {
    return ddx(place);
}
