// The lake of `fnavk demo`. Like an effect for SpriteBatch, it keeps the vertex shader of sprite.fx.

float Time;

texture Scene;
sampler SceneSampler : register(s0) = sampler_state { Texture = <Scene>; };
texture Ripples;
sampler RippleSampler : register(s1) = sampler_state { Texture = <Ripples>; };

static const float2 RipplesPerUnit = { 1.5, 2.2 };
static const float2 Drift = { 0.02, 0.05 };
// How far the ripples bend the reflection.
static const float2 Bend = { 0.05, 0.22 };
static const float3 Water = { 0.02, 0.02, 0.08 };

// Runs on a sprite whose v goes from 0 at the horizon to 1 at the viewer.
float4 LakePixel(float2 place : TEXCOORD0) : COLOR {
    float2 onSurface = float2(place.x - 0.5, 1) / (place.y + 0.22) * RipplesPerUnit;
    float2 slope = tex2D(RippleSampler, onSurface + Time * Drift).xy - tex2D(RippleSampler, onSurface.yx - Time * Drift).xy;
    float2 mirrored = float2(place.x, 1 - 0.8 * place.y) + slope * (place.y + 0.06) * Bend;
    // The water's own colour shows more near by.
    return float4(lerp(tex2D(SceneSampler, mirrored).rgb, Water, 0.22 + 0.6 * place.y), 1);
}

technique Lake {
    pass Draw {
        PixelShader = compile ps_2_0 LakePixel();
    }
}
