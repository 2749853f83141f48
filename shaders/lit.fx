// Draws a textured mesh under one directional light, lit for each pixel.

// World may rotate, move and scale evenly.
float4x4 World = { 1, 0, 0, 0,  0, 1, 0, 0,  0, 0, 1, 0,  0, 0, 0, 1 };
float4x4 ViewProjection = { 1, 0, 0, 0,  0, 1, 0, 0,  0, 0, 1, 0,  0, 0, 0, 1 };

// The way the light travels, of any length.
float3 LightDirection = { 0, 0, -1 };
float3 LightColor = { 0.8, 0.8, 0.8 };
float3 AmbientColor = { 0.2, 0.2, 0.2 };
float4 DiffuseColor = { 1, 1, 1, 1 };

texture Texture;
sampler TextureSampler : register(s0) = sampler_state { Texture = <Texture>; };

struct Surface {
    float4 position : POSITION;
    float2 place : TEXCOORD0;
    float3 normal : TEXCOORD1;
};

Surface LitVertex(float4 position : POSITION, float3 normal : NORMAL, float2 place : TEXCOORD0) {
    Surface surface;
    surface.position = mul(mul(position, World), ViewProjection);
    surface.place = place;
    surface.normal = mul(normal, (float3x3)World);
    return surface;
}

float4 LitPixel(Surface surface) : COLOR {
    float facing = saturate(dot(normalize(surface.normal), -normalize(LightDirection)));
    float4 color = tex2D(TextureSampler, surface.place) * DiffuseColor;
    return float4(color.rgb * (AmbientColor + facing * LightColor), color.a);
}

technique Lit {
    pass Draw {
        VertexShader = compile vs_3_0 LitVertex();
        PixelShader = compile ps_3_0 LitPixel();
    }
}
