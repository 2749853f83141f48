// An ordinary FNA game. Only PendingRead, which finds the colour under the mouse, knows of fnavk.
// With --check it checks its picture and exits.

using System;
using System.IO;
using Microsoft.Xna.Framework;
using Microsoft.Xna.Framework.Graphics;
using Microsoft.Xna.Framework.Input;

internal sealed class Example : Game
{
    private const int Width = 640, Height = 360, TargetSide = 256;
    private static readonly Color[] Quarters = { Color.Crimson, Color.SeaGreen, Color.RoyalBlue, Color.Gold };

    private readonly bool check;
    private SpriteBatch sprites;
    private BasicEffect effect;
    private RenderTarget2D target;
    private Texture2D picture;
    private PendingRead<Color> pick, middleOfTarget;
    private Color picked;
    private int frame;

    private static int Main(string[] args)
    {
        using (Example game = new Example(Array.IndexOf(args, "--check") >= 0))
        {
            game.Run();
        }
        return Environment.ExitCode;
    }

    private Example(bool check)
    {
        this.check = check;
        new GraphicsDeviceManager(this) { PreferredBackBufferWidth = Width, PreferredBackBufferHeight = Height };
        Window.Title = "fnavk under FNA";
        IsMouseVisible = true;
    }

    protected override void LoadContent()
    {
        sprites = new SpriteBatch(GraphicsDevice);
        target = new RenderTarget2D(GraphicsDevice, TargetSide, TargetSide, false, SurfaceFormat.Color, DepthFormat.Depth24);
        effect = new BasicEffect(GraphicsDevice) { VertexColorEnabled = true };
        pick = new PendingRead<Color>(GraphicsDevice, 1);
        middleOfTarget = new PendingRead<Color>(GraphicsDevice, 1);

        using (Texture2D source = new Texture2D(GraphicsDevice, 2, 2))
        using (MemoryStream png = new MemoryStream())
        {
            source.SetData(Quarters);
            source.SaveAsPng(png, 2, 2);
            png.Position = 0;
            picture = Texture2D.FromStream(GraphicsDevice, png);
        }
    }

    protected override void Draw(GameTime time)
    {
        DrawTriangles(check ? 0 : (float)time.TotalGameTime.TotalSeconds);

        GraphicsDevice.Clear(Color.CornflowerBlue);
        sprites.Begin(SpriteSortMode.Deferred, BlendState.AlphaBlend, SamplerState.PointClamp, null, null);
        sprites.Draw(target, new Vector2(32, 52), Color.White);
        sprites.Draw(picture, new Rectangle(352, 52, 256, 256), Color.White);
        sprites.Draw(picture, new Rectangle(432, 132, 96, 96), Color.Black * 0.5f);
        sprites.End();
        Pick();

        if (check)
        {
            CheckFrame();
        }
    }

    // The answer comes a frame or two later, and the game never waits for it.
    private void Pick()
    {
        if (pick.IsComplete)
        {
            picked = pick.Fetch()[0];
            Window.Title = "fnavk under FNA: " + picked;
        }
        MouseState mouse = Mouse.GetState();
        // FNA3D's OpenGL driver counts a rectangle's rows from the bottom, so the check picks from the middle row.
        Point point = check ? new Point(160, Height / 2) : new Point(mouse.X, mouse.Y);
        if (!pick.IsStarted && GraphicsDevice.Viewport.Bounds.Contains(point))
        {
            pick.Start(GraphicsDevice, new Rectangle(point.X, point.Y, 1, 1));
        }
    }

    // The nearer triangle is drawn first, so only the depth test keeps it in front.
    private void DrawTriangles(float angle)
    {
        GraphicsDevice.SetRenderTarget(target);
        GraphicsDevice.Clear(Color.DarkSlateGray);
        GraphicsDevice.BlendState = BlendState.Opaque;
        GraphicsDevice.DepthStencilState = DepthStencilState.Default;
        DrawTriangle(Matrix.CreateScale(0.4f) * Matrix.CreateRotationZ(-angle), 0.25f, Color.Orange);
        DrawTriangle(Matrix.CreateScale(0.9f) * Matrix.CreateRotationZ(angle), 0.75f, Color.MediumPurple);
        GraphicsDevice.SetRenderTarget(null);
    }

    private void DrawTriangle(Matrix world, float depth, Color color)
    {
        effect.World = world * Matrix.CreateTranslation(0, 0, depth);
        effect.CurrentTechnique.Passes[0].Apply();
        VertexPositionColor[] corners =
        {
            new VertexPositionColor(new Vector3(0, 1, 0), color),
            new VertexPositionColor(new Vector3(0.87f, -0.5f, 0), color),
            new VertexPositionColor(new Vector3(-0.87f, -0.5f, 0), color),
        };
        GraphicsDevice.DrawUserPrimitives(PrimitiveType.TriangleList, corners, 0, 1);
    }

    private void CheckFrame()
    {
        Color[] pixels = new Color[Width * Height];
        GraphicsDevice.GetBackBufferData(pixels);
        Expect(pixels, 8, 8, Color.CornflowerBlue);
        Expect(pixels, 40, 60, Color.DarkSlateGray);
        Expect(pixels, 160, 180, Color.Orange);
        Expect(pixels, 160, 100, Color.MediumPurple);
        for (int quarter = 0; quarter < 4; quarter++)
        {
            int right = quarter % 2, down = quarter / 2;
            Expect(pixels, 360 + 240 * right, 60 + 240 * down, Quarters[quarter]);
            Expect(pixels, 460 + 40 * right, 160 + 40 * down, Color.Lerp(Quarters[quarter], Color.Black, 0.5f));
        }

        if (middleOfTarget.IsStarted && (middleOfTarget.Fetch()[0] != Color.Orange || picked != Color.Orange))
        {
            Fail("A pending read gave the wrong colour.");
        }
        middleOfTarget.Start(target, new Rectangle(TargetSide / 2, TargetSide / 2, 1, 1));

        // FNA's error hook throws. Mono carries that through native code; .NET for Linux ends the process.
        if (++frame == 5 && Type.GetType("Mono.Runtime") != null)
        {
            SurviveRefusedEffect();
        }
        if (frame == 10)
        {
            Console.WriteLine(Environment.ExitCode == 0 ? "The picture is right." : "The picture is wrong.");
            Exit();
        }
    }

    private void SurviveRefusedEffect()
    {
        try
        {
            new Effect(GraphicsDevice, new byte[64]);
            Fail("An effect of zeros was accepted.");
        }
        catch (InvalidOperationException error)
        {
            Console.WriteLine("Caught, and going on: " + error.Message);
        }
        effect = new BasicEffect(GraphicsDevice) { VertexColorEnabled = true };
    }

    private static void Expect(Color[] pixels, int x, int y, Color wanted)
    {
        Color got = pixels[y * Width + x];
        if (Vector4.Distance(got.ToVector4(), wanted.ToVector4()) > 3 / 255f)
        {
            Fail($"The pixel at {x}, {y} is {got}, not {wanted}.");
        }
    }

    private static void Fail(string message)
    {
        Console.Error.WriteLine(message);
        Environment.ExitCode = 1;
    }
}
