// The scenes of 2D games.

using System;
using Microsoft.Xna.Framework;
using Microsoft.Xna.Framework.Graphics;
using static Stage;

internal static class Sprites
{
    /// <summary>Layers of tiles from many sheets, one redrawn a frame, under a light map from the CPU.</summary>
    public static Action TileWorld(Stage stage)
    {
        const int Columns = 80, Rows = 45, Side = 16;
        SpriteBatch batch = stage.Batch;
        Texture2D[] sheets = Many(120, _ => stage.Texture(128, 128));
        Texture2D[] creatures = Many(60, _ => stage.Texture(32, 48, isRound: true));
        Texture2D sky = stage.Texture(512, 512), light = new Texture2D(stage.Device, 96, 56);
        RenderTarget2D[] layers = Many(3, _ => new RenderTarget2D(stage.Device, Width, Height));
        int[] map = Many(Columns * Rows, _ => stage.Random.Next(sheets.Length));
        Vector2[] places = stage.Places(400);
        Color[] levels = new Color[light.Width * light.Height];
        BlendState multiply = new BlendState
        {
            ColorSourceBlend = Blend.DestinationColor,
            ColorDestinationBlend = Blend.Zero,
        };
        return () =>
        {
            int frame = stage.Frame;
            stage.Bind(layers[frame % 3]);
            stage.Begin();
            for (int i = Columns * (8 + 8 * (frame % 3)); i < map.Length; i++)
            {
                Texture2D sheet = sheets[map[(i + frame) % map.Length / 2 * 2]];
                Vector2 corner = new Vector2(i % Columns * Side, i / Columns * Side);
                batch.Draw(sheet, corner, new Rectangle(i % 8 * Side, 0, Side, Side), Color.White);
            }
            batch.End();

            for (int i = 0; i < levels.Length; i++)
            {
                levels[i].PackedValue = 0xFF808080u | (uint)((i + frame) & 0x7F) * 0x010101;
            }
            light.SetData(levels);

            stage.Bind(null);
            stage.Begin();
            batch.Draw(sky, stage.Screen, Color.White);
            foreach (RenderTarget2D layer in layers)
            {
                batch.Draw(layer, Vector2.Zero, Color.White);
            }
            for (int i = 0; i < places.Length; i++)
            {
                batch.Draw(creatures[i % 60], stage.Drift(places[i]), Color.White);
            }
            batch.End();
            stage.Copy(light, stage.Screen, multiply);
        };
    }

    /// <summary>A draw for each sprite, with an effect whose colour keeps changing.</summary>
    public static Action Immediate(Stage stage)
    {
        Texture2D[] sheets = Many(40, _ => stage.Texture(16, 16, isRound: true));
        Vector2[] places = stage.Places(4000);
        AlphaTestEffect effect = new AlphaTestEffect(stage.Device)
        {
            Projection = Matrix.CreateOrthographicOffCenter(0, Width, Height, 0, 0, 1),
            VertexColorEnabled = true,
        };
        return () =>
        {
            stage.Bind(null);
            stage.Begin(null, SpriteSortMode.Immediate);
            for (int i = 0; i < places.Length; i++)
            {
                if (i % 4 == 0)
                {
                    effect.DiffuseColor = new Vector3(i % 7 / 7f, 1, 1);
                    effect.CurrentTechnique.Passes[0].Apply();
                }
                stage.Batch.Draw(sheets[i / 3 % 40], stage.Drift(places[i]), Color.White);
            }
            stage.Batch.End();
        };
    }

    public static Action Particles(Stage stage)
    {
        Texture2D spark = stage.Texture(8, 8, isRound: true);
        Vector2[] places = stage.Places(30000);
        return () =>
        {
            stage.Bind(null);
            stage.Begin(BlendState.Additive);
            foreach (Vector2 place in places)
            {
                stage.Batch.Draw(spark, stage.Drift(place), Color.Gray);
            }
            stage.Batch.End();
        };
    }

    /// <summary>A small picture with lights and a blur, scaled up to the screen.</summary>
    public static Action PixelArt(Stage stage)
    {
        SpriteBatch batch = stage.Batch;
        Texture2D atlas = stage.Texture(1024, 1024), glow = stage.Texture(64, 64, isRound: true);
        RenderTarget2D[] buffers = Many(6, _ => new RenderTarget2D(stage.Device, 320, 180));
        RenderTarget2D world = buffers[0], lights = buffers[1], blurred = buffers[3], lit = buffers[4];
        Vector2[] places = stage.Places(1200);
        return () =>
        {
            stage.Bind(world);
            stage.Begin();
            for (int i = 0; i < places.Length; i++)
            {
                Rectangle tile = new Rectangle(i % 128 * 8, i / 128 * 8, 8, 8);
                batch.Draw(atlas, stage.Drift(places[i]) / 4, tile, Color.White);
            }
            batch.End();

            stage.Bind(lights);
            stage.Begin(BlendState.Additive);
            for (int i = 0; i < 20; i++)
            {
                batch.Draw(glow, stage.Drift(places[i]) / 4, Color.DimGray);
            }
            batch.End();
            for (int i = 0; i < 8; i++)
            {
                stage.Bind(buffers[2 + i % 2]);
                stage.Copy(i == 0 ? lights : buffers[3 - i % 2], new Rectangle(i % 2, 0, 320, 180));
            }

            stage.Bind(lit);
            stage.Copy(world, lit.Bounds);
            stage.Copy(blurred, lit.Bounds, BlendState.Additive);
            stage.Bind(null);
            stage.Copy(lit, stage.Screen);
        };
    }

    /// <summary>Painted layers that scroll, drawn to a target that is then copied to the screen.</summary>
    public static Action Parallax(Stage stage)
    {
        Texture2D[] layers = Many(5, i => stage.Texture(Width, Height, 1 - i * 0.2f));
        RenderTarget2D scene = new RenderTarget2D(stage.Device, Width, Height);
        return () =>
        {
            stage.Bind(scene);
            stage.Batch.Begin(SpriteSortMode.Deferred, null, SamplerState.LinearWrap, null, null);
            for (int i = 0; i < layers.Length; i++)
            {
                Rectangle source = new Rectangle(stage.Frame * (i + 1), 0, Width, Height);
                stage.Batch.Draw(layers[i], Vector2.Zero, source, Color.White);
            }
            stage.Batch.End();
            stage.Bind(null);
            stage.Copy(scene, stage.Screen);
        };
    }

    /// <summary>Clipped panels of text, with a few glyphs added to the font's atlas each frame.</summary>
    public static Action Widgets(Stage stage)
    {
        SpriteBatch batch = stage.Batch;
        Texture2D font = stage.Texture(1024, 1024), skin = stage.Texture(32, 32);
        Color[] glyph = stage.Art(12, 16, isRound: true);
        RasterizerState clipped = new RasterizerState { ScissorTestEnable = true, CullMode = CullMode.None };
        return () =>
        {
            int frame = stage.Frame;
            stage.Bind(null);
            for (int i = 0; i < 300; i++)
            {
                if (i % 50 == 0)
                {
                    Rectangle cell = new Rectangle((frame * 6 + i / 50) % 80 * 12, 16 + frame / 14 % 63 * 16, 12, 16);
                    font.SetData(0, cell, glyph, 0, glyph.Length);
                }
                Rectangle panel = new Rectangle(i % 10 * 128, i / 10 * 24, 124, 22);
                stage.Device.ScissorRectangle = panel;
                batch.Begin(SpriteSortMode.Deferred, null, null, null, clipped);
                batch.Draw(skin, panel, Color.White);
                for (int column = 0; column < 12; column++)
                {
                    Rectangle letter = new Rectangle((column + i + frame) % 80 * 12, 0, 12, 16);
                    batch.Draw(font, new Vector2(panel.X + column * 12, panel.Y + 3), letter, Color.White);
                }
                batch.End();
            }
        };
    }
}
