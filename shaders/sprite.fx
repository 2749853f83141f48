// Draws sprites: the texture times the vertex colour.

float4x4 MatrixTransform = {
    1, 0, 0, 0,
    0, 1, 0, 0,
    0, 0, 1, 0,
    0, 0, 0, 1,
};
texture Texture;
sampler TextureSampler : register(s0) = sampler_state { Texture = <Texture>; };

void SpriteVertex(inout float4 position : POSITION, inout float4 color : COLOR0, inout float2 place : TEXCOORD0) {
    position = mul(position, MatrixTransform);
}

float4 SpritePixel(float4 color : COLOR0, float2 place : TEXCOORD0) : COLOR {
    return tex2D(TextureSampler, place) * color;
}

technique Sprite {
    pass Draw {
        VertexShader = compile vs_2_0 SpriteVertex();
        PixelShader = compile ps_2_0 SpritePixel();
    }
}
