// What the scenes share: the device, the number of the frame, and art and places that follow from a seed.

using System;
using System.Linq;
using Microsoft.Xna.Framework;
using Microsoft.Xna.Framework.Graphics;

internal sealed class Stage
{
    public const int Width = 1280, Height = 720;

    public readonly GraphicsDevice Device;
    public readonly SpriteBatch Batch;
    public readonly Random Random;
    public int Frame;

    public Stage(GraphicsDevice device, int seed)
    {
        Device = device;
        Batch = new SpriteBatch(device);
        Random = new Random(seed);
    }

    public Rectangle Screen => Device.Viewport.Bounds;

    public static T[] Many<T>(int count, Func<int, T> make) => Enumerable.Range(0, count).Select(make).ToArray();

    /// <summary>Blocky art, as PNG compresses it. <paramref name="cover"/> is the opaque share of its height.</summary>
    public Color[] Art(int width, int height, float cover = 1, bool isRound = false)
    {
        Color[] palette = Many(16, _ => new Color(Random.Next(256), Random.Next(256), Random.Next(256)));
        Color[] pixels = new Color[width * height];
        for (int y = (int)(height * (1 - cover)); y < height; y++)
        {
            for (int x = 0; x < width; x++)
            {
                if (!isRound || new Vector2(2f * x / width - 1, 2f * y / height - 1).Length() < 1)
                {
                    pixels[y * width + x] = palette[(x / 4 * 7 + y / 4 * 13 + x / 4 * (y / 4)) % 16];
                }
            }
        }
        return pixels;
    }

    public Texture2D Texture(int width, int height, float cover = 1, bool isRound = false)
    {
        Texture2D texture = new Texture2D(Device, width, height);
        texture.SetData(Art(width, height, cover, isRound));
        return texture;
    }

    public Vector2[] Places(int count) => Many(count, _ => new Vector2(Random.Next(Width), Random.Next(Height)));

    /// <summary>Where a place has moved to by this frame.</summary>
    public Vector2 Drift(Vector2 place) => new Vector2((place.X + Frame) % Width, place.Y);

    /// <summary>Binds a target, or the backbuffer for null, and clears it.</summary>
    public void Bind(RenderTarget2D target)
    {
        Device.SetRenderTarget(target);
        Device.Clear(Color.Transparent);
    }

    public void Begin(BlendState blend = null, SpriteSortMode mode = SpriteSortMode.Deferred)
    {
        Batch.Begin(mode, blend, SamplerState.PointClamp, null, null);
    }

    public void Copy(Texture2D from, Rectangle to, BlendState blend = null)
    {
        Begin(blend);
        Batch.Draw(from, to, Color.White);
        Batch.End();
    }
}
