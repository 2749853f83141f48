#define TAPS 3
#define SAMPLE(name, at) tex2D(name##Sampler, at)
#if defined(TAPS) && TAPS > 2
typedef vector<float, 3> Color;
#endif

struct Light { Color color; float2 range[2]; };
shared float4x3 Bones[8] : BONES <string Label = "Bones"; int2 Size = { 1, 2 };>;
Light Lights[2];
int Count = TAPS, Mode;
bool Glow;
static const float Weights[] = { 0.25, 0.5, 0.25 };
static float total = Count * 2;
texture Image;
sampler ImageSampler : register(ps, s1) = sampler_state { Texture = <Image>; AddressU = (Mode + 1); MinFilter = Linear; };

struct Varying { float4 position : POSITION; float2 at[2] : TEXCOORD0; float4 color : COLOR; };

float Fade(float x, inout float sum, float by = 2) {
    sum += x;
    if (x < 0) return -x % by;
    return pow(x, by) + atan2(x, sum);
}

Varying Skin(float4 position : POSITION, int4 bones : BLENDINDICES, float4x4 place : TEXCOORD1, uniform int count) {
    Varying result = (Varying)0;
    for (int i = 0; i < count; i++) result.position.xyz += mul(position, Bones[bones[i]]);
    for (i = 0; i < Count; i++) result.color.rgb += Lights[i].color * sin(place._m01);
    result.at[Glow] = mul(place, position).xy;
    return result;
}

void Shade(Varying input, float face : VFACE, out float4 color : COLOR0, out float depth : DEPTH) {
    color = 0;
    [unroll] for (int i = 0; i < TAPS; ++i) color += SAMPLE(Image, input.at[0] + i) * Weights[i];
    [loop] do {
        color = tex2Dlod(ImageSampler, color.wzyx);
        if (color.a > face) break; else if (!Glow) continue;
        clip(color.rg - 0.5);
    } while (Fade(color.r, total) < 9);
    switch (Mode) {
        case 0: color *= ddx(color);
        default: [branch] if (any(color)) color = color.x > 1 ? normalize(color) : input.color;
    }
    depth = total;
}

float4 Flat(float2 at : TEXCOORD1) : COLOR { return SAMPLE(Image, at.yx) * cos(Lights[1].range[0].y) / Count; }

VertexShader Skins[2] = { compile vs_2_0 Skin(1), compile vs_3_0 Skin(2) };

technique Main <bool Hidden = false;> {
    pass First { VertexShader = (Skins[Mode]); PixelShader = compile ps_3_0 Shade(); ZEnable = <Glow>; }
    pass { PixelShader = compile ps_1_4 Flat(); ColorWriteEnable = Red | Green; DepthBias = -0.001; }
}
