float4 tinted(float4 color) { return color * SCALE; }
