// The program that `fnavk bench --scenes` and `--fna-exports` build and run. The command reads what it prints.
//
//   Scenes.exe list-scenes | list-exports
//   Scenes.exe scene NAME SEED FRAMES PICTURE.png
//   Scenes.exe exports NAME:SIZE:COUNT...

using System;
using System.Collections.Generic;
using System.Diagnostics;
using System.Globalization;
using System.IO;
using System.Linq;
using System.Runtime.InteropServices;
using Microsoft.Xna.Framework;
using Microsoft.Xna.Framework.Graphics;

internal static class Program
{
    public static readonly Stopwatch Clock = Stopwatch.StartNew();

    /// <summary>Each loads its content, and returns what draws a frame.</summary>
    private static readonly Dictionary<string, Func<Stage, Action>> Scenes = new Dictionary<string, Func<Stage, Action>>
    {
        { "tile-world", Sprites.TileWorld },
        { "immediate-sprites", Sprites.Immediate },
        { "particles", Sprites.Particles },
        { "pixel-art", Sprites.PixelArt },
        { "parallax", Sprites.Parallax },
        { "widgets", Sprites.Widgets },
        { "skinned-crowd", Models.SkinnedCrowd },
        { "voxel-chunks", Models.VoxelChunks },
        { "video", Transfers.Video },
        { "picking", Transfers.Picking },
        { "recording", Transfers.Recording },
        { "texture-streaming", Transfers.TextureStreaming },
        { "png-loading", Transfers.PngLoading },
    };

    private static void Main(string[] args)
    {
        if (args[0].StartsWith("list-", StringComparison.Ordinal))
        {
            Console.WriteLine(string.Join("\n", args[0] == "list-scenes" ? Scenes.Keys.ToArray() : Exports.Names));
            return;
        }
        using (Game game = args[0] == "scene"
            ? new SceneGame(Scenes[args[1]], int.Parse(args[2]), int.Parse(args[3]), args[4])
            : (Game)new Exports(args.Skip(1).ToArray()))
        {
            game.Run();
        }
    }

    public static GraphicsDeviceManager RunAtFullSpeed(Game game, int width, int height)
    {
        game.IsFixedTimeStep = false;
        game.InactiveSleepTime = TimeSpan.Zero;
        return new GraphicsDeviceManager(game)
        {
            PreferredBackBufferWidth = width,
            PreferredBackBufferHeight = height,
            SynchronizeWithVerticalRetrace = false,
        };
    }

    /// <summary>Returns when the GPU has done all that it was given.</summary>
    public static void Finish(GraphicsDevice device)
    {
        device.GetBackBufferData(new Rectangle(0, 0, 1, 1), new Color[1], 0, 1);
    }

    public static double Median(List<double> values) => values.OrderBy(value => value).ElementAt(values.Count / 2);

    public static void Report(params double[] figures)
    {
        IEnumerable<string> texts = figures.Select(figure => figure.ToString(CultureInfo.InvariantCulture));
        Console.WriteLine("fnavk-figures " + string.Join(" ", texts));
    }
}

/// <summary>Warms a scene up, times its frames, and saves one more as a picture.</summary>
internal sealed class SceneGame : Game
{
    private const int MaxWarmFrames = 60;
    // Linux's clocks of processor time.
    private const int ProcessClock = 2, ThreadClock = 3;

    private readonly Func<Stage, Action> load;
    private readonly int seed, warmFrames, timedFrames;
    private readonly string picturePath;
    private readonly List<double> frameTimes = new List<double>();
    private Stage stage;
    private Action draw;
    private double firstFrame, wallStart, frameStart, threadStart, processStart;

    public SceneGame(Func<Stage, Action> load, int seed, int timedFrames, string picturePath)
    {
        this.load = load;
        this.seed = seed;
        this.timedFrames = timedFrames;
        this.picturePath = picturePath;
        warmFrames = Math.Min(MaxWarmFrames, timedFrames);
        Program.RunAtFullSpeed(this, Stage.Width, Stage.Height);
    }

    private static double Now => Program.Clock.Elapsed.TotalMilliseconds;

    protected override void LoadContent()
    {
        stage = new Stage(GraphicsDevice, seed);
        draw = load(stage);
    }

    protected override void Draw(GameTime time)
    {
        if (stage.Frame == 1)
        {
            firstFrame = Now;
        }
        if (stage.Frame == warmFrames)
        {
            Program.Finish(GraphicsDevice);
            threadStart = ProcessorTime(ThreadClock);
            processStart = ProcessorTime(ProcessClock);
            wallStart = frameStart = Now;
        }
        else if (stage.Frame > warmFrames)
        {
            double now = Now;
            frameTimes.Add(now - frameStart);
            frameStart = now;
        }

        if (stage.Frame < warmFrames + timedFrames)
        {
            draw();
        }
        else if (stage.Frame == warmFrames + timedFrames)
        {
            Report();
            Exit();
        }
        stage.Frame++;
    }

    private void Report()
    {
        Program.Finish(GraphicsDevice);
        double wall = (Now - wallStart) / timedFrames;
        double thread = (ProcessorTime(ThreadClock) - threadStart) / timedFrames;
        double process = (ProcessorTime(ProcessClock) - processStart) / timedFrames;
        // Not every kernel gives the peak.
        string peak = File.ReadLines("/proc/self/status").FirstOrDefault(line => line.Contains("VmHWM:"));
        double megabytes = peak == null ? double.NaN : long.Parse(string.Concat(peak.Where(char.IsDigit))) * 1024 / 1e6;
        draw();
        SavePicture();
        Program.Report(wall, Program.Median(frameTimes), frameTimes.Max(), firstFrame, thread, process, megabytes);
    }

    private void SavePicture()
    {
        Color[] pixels = new Color[Stage.Width * Stage.Height];
        GraphicsDevice.GetBackBufferData(pixels);
        using (Texture2D picture = new Texture2D(GraphicsDevice, Stage.Width, Stage.Height))
        using (FileStream file = File.Create(picturePath))
        {
            picture.SetData(pixels);
            picture.SaveAsPng(file, Stage.Width, Stage.Height);
        }
    }

    private static double ProcessorTime(int clock)
    {
        IntPtr[] time = new IntPtr[2];
        clock_gettime(clock, time);
        return (long)time[0] * 1e3 + (long)time[1] / 1e6;
    }

    [DllImport("libc")]
    private static extern int clock_gettime(int clock, [Out] IntPtr[] time);
}
