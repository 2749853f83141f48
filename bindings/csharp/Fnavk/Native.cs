[assembly: System.Runtime.CompilerServices.DisableRuntimeMarshalling]

namespace Fnavk;

public static unsafe partial class Native
{
    /// <summary>.NET makes this libFNA3D.so, FNA3D.dll or libFNA3D.dylib.</summary>
    public const string Library = "FNA3D";
}
