// The scenes that move much data to the GPU or back.

using System;
using System.Collections.Generic;
using System.IO;
using Microsoft.Xna.Framework;
using Microsoft.Xna.Framework.Graphics;
using static Stage;

internal static class Transfers
{
    public static Action Video(Stage stage)
    {
        Color[][] pictures = Many(3, _ => stage.Art(1920, 1080));
        Texture2D screen = new Texture2D(stage.Device, 1920, 1080);
        return () =>
        {
            screen.SetData(pictures[stage.Frame % 3]);
            stage.Bind(null);
            stage.Copy(screen, stage.Screen, BlendState.Opaque);
        };
    }

    /// <summary>Returns what starts a read in each frame, after it has fetched the one from three frames before.</summary>
    private static Action Pipelined(Stage stage, int pixelCount, Action<PendingRead<Color>> start)
    {
        PendingRead<Color>[] reads = Many(3, _ => new PendingRead<Color>(stage.Device, pixelCount));
        return () =>
        {
            PendingRead<Color> read = reads[stage.Frame % reads.Length];
            if (read.IsStarted)
            {
                read.Fetch();
            }
            start(read);
        };
    }

    /// <summary>Set by `fnavk bench --async-reads`.</summary>
    private static bool ReadsAreAsync => Environment.GetEnvironmentVariable("SCENES_ASYNC_READS") == "1";

    /// <summary>One pixel read back in the middle of each frame.</summary>
    public static Action Picking(Stage stage)
    {
        Action drawWorld = Sprites.Immediate(stage);
        Texture2D[] shapes = Many(8, _ => stage.Texture(16, 16));
        Vector2[] places = stage.Places(200);
        RenderTarget2D ids = new RenderTarget2D(stage.Device, 320, 180);
        Color[] picked = new Color[1];
        Rectangle point = new Rectangle(160, 90, 1, 1);
        Action pick = ReadsAreAsync
            ? Pipelined(stage, 1, read => read.Start(ids, point))
            : () => ids.GetData(0, point, picked, 0, 1);
        return () =>
        {
            stage.Bind(ids);
            stage.Begin();
            for (int i = 0; i < places.Length; i++)
            {
                stage.Batch.Draw(shapes[i % 8], stage.Drift(places[i]) / 4, Color.White);
            }
            stage.Batch.End();
            stage.Device.SetRenderTarget(null);
            pick();
            drawWorld();
        };
    }

    /// <summary>Each whole frame read back.</summary>
    public static Action Recording(Stage stage)
    {
        Action drawWorld = Sprites.PixelArt(stage);
        Color[] pixels = new Color[Width * Height];
        Action record = ReadsAreAsync
            ? Pipelined(stage, pixels.Length, read => read.Start(stage.Device, stage.Screen))
            : () => stage.Device.GetBackBufferData(pixels);
        return () =>
        {
            drawWorld();
            record();
        };
    }

    /// <summary>Labels, of which some are new textures each frame.</summary>
    public static Action TextureStreaming(Stage stage)
    {
        Color[] art = stage.Art(128, 32);
        Texture2D[] labels = Many(400, _ => stage.Texture(128, 32));
        Vector2[] places = stage.Places(labels.Length);
        return () =>
        {
            int first = stage.Frame * 40 % labels.Length;
            for (int i = first; i < first + 40; i++)
            {
                labels[i].Dispose();
                labels[i] = new Texture2D(stage.Device, 128, 32);
                labels[i].SetData(art);
            }
            stage.Bind(null);
            stage.Begin();
            for (int i = 0; i < labels.Length; i++)
            {
                stage.Batch.Draw(labels[i], places[i], Color.White);
            }
            stage.Batch.End();
        };
    }

    /// <summary>A loading screen: files of many sizes become textures, and stay.</summary>
    public static Action PngLoading(Stage stage)
    {
        byte[][] files = Many(20, i =>
        {
            int side = i == 0 ? 512 : 16 << i % 4;
            MemoryStream file = new MemoryStream();
            stage.Texture(side, side, isRound: true).SaveAsPng(file, side, side);
            return file.ToArray();
        });
        List<Texture2D> kept = new List<Texture2D>();
        return () =>
        {
            foreach (byte[] file in files)
            {
                kept.Add(Texture2D.FromStream(stage.Device, new MemoryStream(file)));
            }
            stage.Bind(null);
            stage.Copy(kept[kept.Count - files.Length], new Rectangle(0, 0, 200, 200));
        };
    }
}
