// Reads pixels back without stalling, on fnavk. On any other FNA3D it reads them at once, as GetData does.
// Copy this file and Fnavk.g.cs into a game. On Mono, add the lines of Example.exe.config to the game's own.

using System;
using System.Reflection;
using System.Runtime.InteropServices;
using Microsoft.Xna.Framework;
using Microsoft.Xna.Framework.Graphics;

#if NETCOREAPP
// .NET does not look for the versioned file names that games ship.
internal static class FnavkLoader
{
    [System.Runtime.CompilerServices.ModuleInitializer]
    internal static void Register()
    {
        string file = OperatingSystem.IsMacOS() ? "libFNA3D.0.dylib" : "libFNA3D.so.0";
        System.Runtime.Loader.AssemblyLoadContext.Default.ResolvingUnmanagedDll += (assembly, name) =>
            name == "FNA3D" && NativeLibrary.TryLoad(file, assembly, null, out IntPtr library) ? library : IntPtr.Zero;
    }
}
#endif

internal sealed class PendingRead<T> where T : struct
{
    // FNA keeps its native handles to itself.
    private const BindingFlags Internal = BindingFlags.Instance | BindingFlags.NonPublic;
    private static readonly FieldInfo DeviceHandle = typeof(GraphicsDevice).GetField("GLDevice", Internal);
    private static readonly FieldInfo TextureHandle = typeof(Texture).GetField("texture", Internal);
    private static bool isSupported = true;

    private readonly IntPtr device;
    private readonly T[] pixels;
    private IntPtr read;

    // One of these holds one read at a time. Use several to have a read from each frame on its way.
    public PendingRead(GraphicsDevice graphics, int pixelCount)
    {
        device = (IntPtr)DeviceHandle.GetValue(graphics);
        pixels = new T[pixelCount];
    }

    // Whether a read has been started and not yet fetched.
    public bool IsStarted { get; private set; }

    // Whether Fetch would return without waiting.
    public bool IsComplete
    {
        get { return IsStarted && (read == IntPtr.Zero || FnavkNative.FNAVK_IsReadComplete(device, read) != 0); }
    }

    // As with GetData, a render target must not be bound.
    public void Start(Texture2D texture, Rectangle area)
    {
        IntPtr handle = (IntPtr)TextureHandle.GetValue(texture);
        if (!TryStart(() => FnavkNative.FNAVK_StartTextureRead(device, handle, area.X, area.Y, area.Width, area.Height, 0, 0)))
        {
            texture.GetData(0, area, pixels, 0, area.Width * area.Height);
        }
    }

    // Reads the backbuffer.
    public void Start(GraphicsDevice graphics, Rectangle area)
    {
        if (!TryStart(() => FnavkNative.FNAVK_StartBackbufferRead(device, area.X, area.Y, area.Width, area.Height)))
        {
            graphics.GetBackBufferData(area, pixels, 0, area.Width * area.Height);
        }
    }

    // The array is used again by the next read.
    public T[] Fetch()
    {
        if (read != IntPtr.Zero)
        {
            GCHandle pin = GCHandle.Alloc(pixels, GCHandleType.Pinned);
            int size = FnavkNative.FNAVK_FetchRead(device, read, pin.AddrOfPinnedObject(), pixels.Length * Marshal.SizeOf(typeof(T)));
            pin.Free();
            if (size == 0)
            {
                throw new InvalidOperationException("The pixels do not fit in the array.");
            }
        }
        read = IntPtr.Zero;
        IsStarted = false;
        return pixels;
    }

    private bool TryStart(Func<IntPtr> start)
    {
        if (read != IntPtr.Zero)
        {
            FnavkNative.FNAVK_CancelRead(device, read);
        }
        try
        {
            read = isSupported ? start() : IntPtr.Zero;
            // fnavk has the function but refuses it after falling back to the game's own library.
            isSupported = read != IntPtr.Zero;
        }
        catch (EntryPointNotFoundException)
        {
            isSupported = false;
        }
        IsStarted = true;
        return read != IntPtr.Zero;
    }
}
