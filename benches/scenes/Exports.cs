// The cases of tools/src/bench/exports, through FNA's API and timed in the same way. The command gives their inputs.

using System;
using System.Collections.Generic;
using System.IO;
using System.Linq;
using Microsoft.Xna.Framework;
using Microsoft.Xna.Framework.Graphics;

internal sealed class Exports : Game
{
    private const int Screen = 64, TimedFrames = 7, PatienceMilliseconds = 40;
    private const DepthFormat Deep = DepthFormat.Depth24Stencil8;

    private static readonly Dictionary<string, Func<Exports, double>> Cases =
        new Dictionary<string, Func<Exports, double>>
    {
        { "texture-create", e => e.Load(e.Flat, e.Fill) },
        { "texture-fill", e => e.Use(e.Flat, e.Fill) },
        { "texture-read", e => e.Use(e.Flat, e.Fill, e.Read) },
        { "dxt-create", e => e.Load(e.Compressed, e.Fill) },
        { "cube-create", e => e.Load(e.Cube, e.Fill) },
        { "cube-fill", e => e.Use(e.Cube, e.Fill) },
        { "cube-read", e => e.Use(e.Cube, e.Fill, e.Read) },
        { "vertices-create", e => e.Load(e.Vertices, e.Fill) },
        { "vertices-fill", e => e.Use(e.Vertices, e.Fill) },
        { "vertices-read", e => e.Use(e.Vertices, e.Fill, buffer => buffer.GetData(e.result, 0, e.size)) },
        { "indices-create", e => e.Load(e.Indices, e.Fill) },
        { "indices-fill", e => e.Use(e.Indices, e.Fill) },
        { "indices-read", e => e.Use(e.Indices, e.Fill, buffer => buffer.GetData(e.result, 0, e.size)) },
        { "target-create", e => e.Load(() => e.Target(DepthFormat.None), e.Render) },
        { "depth-create", e => e.Load(() => e.Target(Deep), e.Render) },
        { "multisample-create", e => e.Load(() => e.Target(Deep, samples: 4), e.Render) },
        { "target-switch", e => e.Use(() => e.Target(Deep), e.Render) },
        { "multisample-resolve", e => e.Use(() => e.Target(Deep, samples: 4), e.Render) },
        { "mipmap-resolve", e => e.Use(() => e.Target(DepthFormat.None, hasMips: true), e.Render) },
        { "target-read", e => e.Use(() => e.Target(DepthFormat.None), e.Render, e.ReadAndRender) },
        { "query-create", e => e.Load(() => new OcclusionQuery(e.GraphicsDevice), e.Count) },
        { "effect-create", e => e.Load(() => new BasicEffect(e.GraphicsDevice), effect => { }) },
        { "effect-clone", e => e.Load(e.effect.Clone, effect => { }) },
        { "effect-apply", e => e.TimeFrames(_ => e.DrawSprite()) },
        { "backbuffer-read", e => e.ReadBackbuffer() },
        { "backbuffer-reset", e => e.ResetBackbuffer() },
        { "png-load", e => e.LoadFile(SavePng) },
        { "jpeg-load", e => e.LoadFile(SaveJpeg) },
        { "png-save", e => e.SaveFile(SavePng) },
        { "jpeg-save", e => e.SaveFile(SaveJpeg) },
    };

    private static readonly VertexPositionNormalTexture[] Sprite = Stage.Many(4,
        i => new VertexPositionNormalTexture(new Vector3(i % 2, -(i / 2), 0) / 64, Vector3.UnitZ, Vector2.Zero));

    private readonly string[] trials;
    private readonly GraphicsDeviceManager manager;
    private readonly byte[] data = new byte[16 << 20], result = new byte[16 << 20];
    private BasicEffect effect;
    private EnvironmentMapEffect mirror;
    private Texture2D dot;
    private VertexBuffer quad;
    private int size, count;

    public Exports(string[] trials)
    {
        this.trials = trials;
        manager = Program.RunAtFullSpeed(this, Screen, Screen);
        manager.GraphicsProfile = GraphicsProfile.HiDef;
        new Random(1).NextBytes(data);
        // Zeros are safe to draw as vertices and as indices.
        Array.Clear(data, 0, 256);
    }

    public static string[] Names => Cases.Keys.ToArray();

    private int FlatBytes => size * size * 4;

    protected override void Update(GameTime time)
    {
        dot = new Stage(GraphicsDevice, 1).Texture(1, 1);
        effect = new BasicEffect(GraphicsDevice) { TextureEnabled = true, Texture = dot };
        mirror = new EnvironmentMapEffect(GraphicsDevice) { Texture = dot };
        quad = new VertexBuffer(GraphicsDevice, typeof(VertexPositionNormalTexture), 4, BufferUsage.WriteOnly);
        quad.SetData(Sprite);
        Console.WriteLine("fnavk-ready");
        foreach (string[] trial in trials.Select(text => text.Split(':')))
        {
            size = int.Parse(trial[1]);
            count = int.Parse(trial[2]);
            Program.Report(Cases[trial[0]](this));
        }
        Exit();
    }

    private Texture2D Flat() => new Texture2D(GraphicsDevice, size, size);
    private Texture2D Compressed() => new Texture2D(GraphicsDevice, size, size, false, SurfaceFormat.Dxt5);
    private TextureCube Cube() => new TextureCube(GraphicsDevice, size, false, SurfaceFormat.Color);

    private VertexBuffer Vertices() =>
        new VertexBuffer(GraphicsDevice, quad.VertexDeclaration, size / 32, BufferUsage.None);

    private IndexBuffer Indices() =>
        new IndexBuffer(GraphicsDevice, IndexElementSize.SixteenBits, size / 2, BufferUsage.None);

    private RenderTarget2D Target(DepthFormat depth, int samples = 0, bool hasMips = false)
    {
        const RenderTargetUsage Usage = RenderTargetUsage.DiscardContents;
        return new RenderTarget2D(GraphicsDevice, size, size, hasMips, SurfaceFormat.Color, depth, samples, Usage);
    }

    private void Read(Texture2D texture) => texture.GetData(result, 0, FlatBytes);
    private void Read(TextureCube cube) => cube.GetData(CubeMapFace.PositiveX, result, 0, FlatBytes);

    private void Fill(Texture2D texture)
    {
        texture.SetData(data, 0, texture.Format == SurfaceFormat.Dxt5 ? FlatBytes / 4 : FlatBytes);
        effect.Texture = texture;
        DrawSprite();
        effect.Texture = dot;
    }

    private void Fill(TextureCube cube)
    {
        for (CubeMapFace face = CubeMapFace.PositiveX; face <= CubeMapFace.NegativeZ; face++)
        {
            cube.SetData(face, data, 0, FlatBytes);
        }
        mirror.EnvironmentMap = cube;
        DrawSprite(mirror);
    }

    private void Fill(VertexBuffer buffer)
    {
        buffer.SetData(data, 0, size);
        DrawSprite(effect, buffer);
    }

    private void Fill(IndexBuffer buffer)
    {
        buffer.SetData(data, 0, size);
        effect.CurrentTechnique.Passes[0].Apply();
        GraphicsDevice.SetVertexBuffer(quad);
        GraphicsDevice.Indices = buffer;
        GraphicsDevice.DrawIndexedPrimitives(PrimitiveType.TriangleStrip, 0, 0, 4, 0, 2);
    }

    private void DrawSprite(Effect shader = null, VertexBuffer vertices = null)
    {
        (shader ?? effect).CurrentTechnique.Passes[0].Apply();
        GraphicsDevice.SetVertexBuffer(vertices ?? quad);
        GraphicsDevice.DrawPrimitives(PrimitiveType.TriangleStrip, 0, 2);
    }

    private void Render(RenderTarget2D target)
    {
        GraphicsDevice.SetRenderTarget(target);
        DrawSprite();
        GraphicsDevice.SetRenderTarget(null);
    }

    private void ReadAndRender(RenderTarget2D target)
    {
        Read(target);
        Render(target);
    }

    private void Count(OcclusionQuery query)
    {
        query.Begin();
        DrawSprite();
        query.End();
    }

    private double ReadBackbuffer()
    {
        Reset(size);
        double time = TimeFrames(_ =>
        {
            GraphicsDevice.Clear(Color.White);
            GraphicsDevice.GetBackBufferData(result, 0, FlatBytes);
        });
        CheckLastPixel(size);
        Reset(Screen);
        return time;
    }

    /// <summary>A library may keep drawing to a smaller surface where the window system does not resize it.</summary>
    private void CheckLastPixel(int side)
    {
        Color[] pixel = new Color[1];
        GraphicsDevice.Clear(Color.White);
        GraphicsDevice.GetBackBufferData(new Rectangle(side - 1, side - 1, 1, 1), pixel, 0, 1);
        if (pixel[0].R != byte.MaxValue)
        {
            throw new InvalidOperationException("The backbuffer is smaller than was asked for.");
        }
    }

    private double ResetBackbuffer()
    {
        int step = 0;
        double time = TimeCalls(_ =>
        {
            step ^= 16;
            Reset(size + step);
            EndFrame();
        });
        CheckLastPixel(size + step);
        Reset(Screen);
        return time;
    }

    private void Reset(int side)
    {
        manager.PreferredBackBufferWidth = manager.PreferredBackBufferHeight = side;
        manager.ApplyChanges();
    }

    private static void SavePng(Texture2D art, Stream file) => art.SaveAsPng(file, art.Width, art.Height);
    private static void SaveJpeg(Texture2D art, Stream file) => art.SaveAsJpeg(file, art.Width, art.Height);

    /// <summary>Each library loads a file that it saved itself.</summary>
    private double LoadFile(Action<Texture2D, Stream> save)
    {
        MemoryStream file = new MemoryStream();
        using (Texture2D picture = new Stage(GraphicsDevice, 1).Texture(size, size))
        {
            save(picture, file);
        }
        byte[] bytes = file.ToArray();
        return Load(() => Texture2D.FromStream(GraphicsDevice, new MemoryStream(bytes)), texture => { });
    }

    private double SaveFile(Action<Texture2D, Stream> save)
    {
        using (Texture2D picture = new Stage(GraphicsDevice, 1).Texture(size, size))
        {
            return TimeCalls(_ => save(picture, new MemoryStream()));
        }
    }

    /// <summary>Disposes an object, creates the next, and fills it.</summary>
    private double Load<T>(Func<T> create, Action<T> fill) where T : IDisposable
    {
        return TimeObjects(create, fill, (objects, i) =>
        {
            objects[i].Dispose();
            objects[i] = create();
            fill(objects[i]);
        });
    }

    /// <summary>Fills each object again, unless there is another use for it.</summary>
    private double Use<T>(Func<T> create, Action<T> fill, Action<T> use = null) where T : IDisposable
    {
        return TimeObjects(create, fill, (objects, i) => (use ?? fill)(objects[i]));
    }

    private double TimeObjects<T>(Func<T> create, Action<T> fill, Action<T[], int> step) where T : IDisposable
    {
        T[] objects = Stage.Many(count, _ => create());
        Array.ForEach(objects, fill);
        EndFrame();
        double time = TimeFrames(i => step(objects, i));
        Array.ForEach(objects, item => item.Dispose());
        EndFrame();
        return time;
    }

    private double TimeFrames(Action<int> step) => TimeCalls(step, EndFrame);

    /// <summary>The median of the microseconds for each repetition, after a frame that warms up.</summary>
    private double TimeCalls(Action<int> step, Action end = null)
    {
        Func<double> frame = () =>
        {
            TimeSpan start = Program.Clock.Elapsed;
            for (int i = 0; i < count; i++)
            {
                step(i);
            }
            end?.Invoke();
            return (Program.Clock.Elapsed - start).TotalMilliseconds;
        };
        frame();
        List<double> times = new List<double>();
        while (times.Count < TimedFrames && times.Sum() < PatienceMilliseconds)
        {
            times.Add(frame());
        }
        return Program.Median(times) * 1e3 / count;
    }

    private void EndFrame()
    {
        GraphicsDevice.Present();
        GraphicsDevice.Clear(Color.White);
        Program.Finish(GraphicsDevice);
    }
}
