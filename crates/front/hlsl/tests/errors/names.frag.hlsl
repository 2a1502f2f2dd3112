struct Light { float3 color; };
Texture2D albedo;
SamplerState smooth;
flaot4 tint;
float16_t small;

float shade(float a, int b) { return a; }
float shade(int a, float b) { return b; }
float shade(int a, float b) { return a; }

float4 main(float2 uv : UV) : SV_Target {
    Light light = (Light)0;
    float a = light.colour.x + missing + missing;
    float a = normalise(uv).x;
    a = shade(1u, 1u) + shade(light);
    a = albedo.Sampel(smooth, uv) + tex2D(smooth, uv);
    return uv.xyz.x + nowhere::value;
}
