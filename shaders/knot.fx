// The glossy knot of `fnavk demo`.

float4x4 World;
float4x4 ViewProjection;
float3 Eye;

static const float3 ToKeyLight = { -0.45, 0.66, 0.6 };
static const float KeyLight = 0.85;
static const float3 AmbientLight = { 0.14, 0.11, 0.26 };
static const float3 LakeLight = { 0.34, 0.14, 0.16 };
static const float3 Sunset = { 1.25, 0.62, 0.34 };

struct Surface {
    float4 position : POSITION;
    float3 normal : TEXCOORD0;
    float3 toEye : TEXCOORD1;
    float4 color : COLOR0;
};

Surface KnotVertex(float4 position : POSITION, float3 normal : NORMAL, float4 color : COLOR0) {
    float4 place = mul(position, World);
    Surface surface = { mul(place, ViewProjection), mul(normal, (float3x3)World), Eye - place.xyz, color };
    return surface;
}

float4 KnotPixel(Surface surface) : COLOR {
    float3 normal = normalize(surface.normal);
    float3 toEye = normalize(surface.toEye);
    float3 light = AmbientLight + KeyLight * saturate(dot(normal, ToKeyLight)) + LakeLight * saturate(-normal.y);
    float highlight = pow(saturate(dot(normal, normalize(toEye + ToKeyLight))), 70);
    float edge = pow(1 - saturate(dot(normal, toEye)), 3);
    return float4(light * surface.color.rgb + KeyLight * highlight + Sunset * edge, 1);
}

technique Knot {
    pass Draw {
        VertexShader = compile vs_3_0 KnotVertex();
        PixelShader = compile ps_3_0 KnotPixel();
    }
}
