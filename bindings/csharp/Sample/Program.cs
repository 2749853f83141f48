// Draws a square on a headless device, checks the picture and saves it.

using System.Runtime.CompilerServices;
using System.Runtime.InteropServices;
using Fnavk;
using static Fnavk.FNA3D_VertexElementFormat;
using static Fnavk.FNA3D_VertexElementUsage;
using static Fnavk.Native;

internal static unsafe class Program
{
    private const int Size = 64;
    private static readonly FNA3D_Color Orange = new() { r = 255, g = 140, b = 20, a = 255 };
    private static readonly FNA3D_Color Blue = new() { b = 255, a = 255 };
    private static string? complaint;

    private record struct Vertex(float X, float Y, uint Color = 0xFFFFFFFF, float U = 0, float V = 0);

    private static int Main(string[] args)
    {
        if (args is not [string effectPath, string picturePath])
        {
            Console.Error.WriteLine("usage: Sample SPRITE.fxb PICTURE.png");
            return 2;
        }
        // Finds any function that the library lacks.
        Marshal.PrelinkAll(typeof(Native));
        FNA3D_HookLogFunctions(null, &Complain, &Complain);

        FNA3D_PresentationParameters presentation = new() { backBufferWidth = Size, backBufferHeight = Size };
        FNA3D_Device* device = FNA3D_CreateDevice(&presentation, 0);
        ThrowIfComplained();
        Draw(device, File.ReadAllBytes(effectPath));

        FNA3D_Color* pixels = stackalloc FNA3D_Color[Size * Size];
        FNA3D_ReadBackbuffer(device, 0, 0, Size, Size, pixels, Size * Size * sizeof(FNA3D_Color));
        FNAVK_Capabilities capabilities;
        FNAVK_GetCapabilities(device, &capabilities);
        FNA3D_DestroyDevice(device);
        Save(pixels, picturePath);
        ThrowIfComplained();

        bool isRight = pixels[Size / 2 * Size + Size / 2].Equals(Orange) && pixels[Size / 8].Equals(Blue);
        Console.WriteLine($"The picture is {(isRight ? "right" : "wrong")}, on {Text(capabilities.deviceName)}.");
        return isRight ? 0 : 1;
    }

    private static void Draw(FNA3D_Device* device, byte[] effectCode)
    {
        FNA3D_Effect* effect;
        MOJOSHADER_effect* reflection;
        fixed (byte* code = effectCode)
        {
            FNA3D_CreateEffect(device, code, (uint)effectCode.Length, &effect, &reflection);
        }
        ThrowIfComplained();

        // A parameter is set by writing to it, before the pass is applied. This halves the square.
        foreach (MOJOSHADER_effectParam parameter in new Span<MOJOSHADER_effectParam>(reflection->@params, reflection->param_count))
        {
            if (Text(parameter.value.name) == "MatrixTransform")
            {
                *(System.Numerics.Matrix4x4*)parameter.value.values = System.Numerics.Matrix4x4.CreateScale(0.5f);
            }
        }
        MOJOSHADER_effectStateChanges changes;
        FNA3D_ApplyEffect(device, effect, 0, &changes);

        FNA3D_Color texel = Orange;
        FNA3D_SamplerState sampler = default;
        FNA3D_Texture* texture = FNA3D_CreateTexture2D(device, default, 1, 1, 1, 0);
        FNA3D_SetTextureData2D(device, texture, 0, 0, 1, 1, 0, &texel, sizeof(FNA3D_Color));
        FNA3D_VerifySampler(device, 0, texture, &sampler);

        Vertex* corners = stackalloc Vertex[] { new(-1, 1), new(1, 1), new(-1, -1), new(1, -1) };
        FNA3D_Buffer* vertices = FNA3D_GenVertexBuffer(device, 0, default, 4 * sizeof(Vertex));
        FNA3D_SetVertexBufferData(device, vertices, 0, corners, 4, sizeof(Vertex), sizeof(Vertex), default);
        FNA3D_VertexElement* elements = stackalloc[]
        {
            Element(0, FNA3D_VERTEXELEMENTFORMAT_VECTOR2, FNA3D_VERTEXELEMENTUSAGE_POSITION),
            Element(8, FNA3D_VERTEXELEMENTFORMAT_COLOR, FNA3D_VERTEXELEMENTUSAGE_COLOR),
            Element(12, FNA3D_VERTEXELEMENTFORMAT_VECTOR2, FNA3D_VERTEXELEMENTUSAGE_TEXTURECOORDINATE),
        };
        FNA3D_VertexBufferBinding binding = new()
        {
            vertexBuffer = vertices,
            vertexDeclaration = new() { vertexStride = sizeof(Vertex), elementCount = 3, elements = elements },
        };
        FNA3D_ApplyVertexBufferBindings(device, &binding, 1, 1, 0);

        FNA3D_Vec4 background = new() { z = 1, w = 1 };
        FNA3D_Clear(device, FNA3D_ClearOptions.FNA3D_CLEAROPTIONS_TARGET, &background, 1, 0);
        FNA3D_DrawPrimitives(device, FNA3D_PrimitiveType.FNA3D_PRIMITIVETYPE_TRIANGLESTRIP, 0, 2);
    }

    private static FNA3D_VertexElement Element(int offset, FNA3D_VertexElementFormat format, FNA3D_VertexElementUsage usage) =>
        new() { offset = offset, vertexElementFormat = format, vertexElementUsage = usage };

    private static void Save(FNA3D_Color* pixels, string path)
    {
        using MemoryStream png = new();
        GCHandle handle = GCHandle.Alloc(png);
        FNA3D_Image_SavePNG(&Write, (void*)GCHandle.ToIntPtr(handle), Size, Size, Size, Size, (byte*)pixels);
        handle.Free();
        File.WriteAllBytes(path, png.ToArray());
    }

    [UnmanagedCallersOnly(CallConvs = [typeof(CallConvCdecl)])]
    private static void Write(void* context, void* data, int size) =>
        ((Stream)GCHandle.FromIntPtr((nint)context).Target!).Write(new ReadOnlySpan<byte>(data, size));

    // On .NET for Linux an exception cannot leave a callback, so the message waits until the call has returned.
    [UnmanagedCallersOnly(CallConvs = [typeof(CallConvCdecl)])]
    private static void Complain(byte* message) => complaint ??= Text(message);

    private static void ThrowIfComplained()
    {
        if (complaint is not null)
        {
            throw new InvalidOperationException(complaint);
        }
    }

    private static string? Text(byte* text) => Marshal.PtrToStringUTF8((nint)text);
}
