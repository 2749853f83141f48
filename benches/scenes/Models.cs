// The scenes of 3D games. Each mesh is a small grid of 16 by 16 vertices.

using System;
using Microsoft.Xna.Framework;
using Microsoft.Xna.Framework.Graphics;
using static Stage;

internal static class Models
{
    private const int GridVertices = 256, GridTriangles = 450;

    private struct SkinnedVertex
    {
        public static readonly VertexDeclaration Declaration = new VertexDeclaration(
            new VertexElement(0, VertexElementFormat.Vector3, VertexElementUsage.Position, 0),
            new VertexElement(12, VertexElementFormat.Vector3, VertexElementUsage.Normal, 0),
            new VertexElement(24, VertexElementFormat.Vector2, VertexElementUsage.TextureCoordinate, 0),
            new VertexElement(32, VertexElementFormat.Byte4, VertexElementUsage.BlendIndices, 0),
            new VertexElement(36, VertexElementFormat.Vector4, VertexElementUsage.BlendWeight, 0));

        public VertexPositionNormalTexture Corner;
        public uint Bones;
        public Vector4 Weights;
    }

    /// <summary>Lit figures, each with a skeleton of its own.</summary>
    public static Action SkinnedCrowd(Stage stage)
    {
        GraphicsDevice device = stage.Device;
        VertexBuffer mesh = new VertexBuffer(device, SkinnedVertex.Declaration, GridVertices, BufferUsage.WriteOnly);
        mesh.SetData(Many(GridVertices, i => new SkinnedVertex
        {
            Corner = Corner(i),
            Bones = (uint)(i % 60) * 0x01010101 + 0x03020100,
            Weights = new Vector4(0.4f, 0.3f, 0.2f, 0.1f),
        }));
        IndexBuffer grid = Grid(device);
        SkinnedEffect effect = new SkinnedEffect(device) { Texture = stage.Texture(64, 64) };
        effect.EnableDefaultLighting();
        Matrix[] bones = Many(64, i => Matrix.CreateRotationZ(i * 0.002f));
        Vector2[] places = stage.Places(400);
        return () =>
        {
            BeginSolid(device);
            device.SetVertexBuffer(mesh);
            device.Indices = grid;
            for (int i = 0; i < places.Length; i++)
            {
                bones[i % 64] = Matrix.CreateRotationZ((i + stage.Frame) % 50 * 0.002f);
                effect.SetBoneTransforms(bones);
                effect.World = MoveTo(stage.Drift(places[i]));
                effect.CurrentTechnique.Passes[0].Apply();
                device.DrawIndexedPrimitives(PrimitiveType.TriangleList, 0, 0, GridVertices, 0, GridTriangles);
            }
        };
    }

    /// <summary>Static buffers, of which a few are made anew each frame.</summary>
    public static Action VoxelChunks(Stage stage)
    {
        GraphicsDevice device = stage.Device;
        VertexPositionNormalTexture[] corners = Many(4096, Corner);
        Func<VertexBuffer> build = () =>
        {
            VertexBuffer chunk =
                new VertexBuffer(device, typeof(VertexPositionNormalTexture), corners.Length, BufferUsage.WriteOnly);
            chunk.SetData(corners);
            return chunk;
        };
        VertexBuffer[] chunks = Many(600, _ => build());
        IndexBuffer grid = Grid(device);
        BasicEffect effect = new BasicEffect(device) { Texture = stage.Texture(64, 64), TextureEnabled = true };
        Vector2[] places = stage.Places(chunks.Length);
        return () =>
        {
            int first = stage.Frame * 10 % chunks.Length;
            for (int i = first; i < first + 10; i++)
            {
                chunks[i].Dispose();
                chunks[i] = build();
            }
            BeginSolid(device);
            device.Indices = grid;
            for (int i = 0; i < chunks.Length; i++)
            {
                effect.World = MoveTo(stage.Drift(places[i]));
                effect.CurrentTechnique.Passes[0].Apply();
                device.SetVertexBuffer(chunks[i]);
                device.DrawIndexedPrimitives(PrimitiveType.TriangleList, 0, 0, GridVertices, 0, GridTriangles);
            }
        };
    }

    private static VertexPositionNormalTexture Corner(int index)
    {
        Vector3 position = new Vector3(index % 16, index / 16 % 16, 0) / 400;
        return new VertexPositionNormalTexture(position, Vector3.UnitZ, new Vector2(index % 16, index / 16) / 16);
    }

    private static IndexBuffer Grid(GraphicsDevice device)
    {
        int[] cell = { 0, 1, 16, 1, 17, 16 };
        IndexBuffer grid =
            new IndexBuffer(device, IndexElementSize.SixteenBits, 3 * GridTriangles, BufferUsage.WriteOnly);
        grid.SetData(Many(grid.IndexCount, i => (short)(i / 6 / 15 * 16 + i / 6 % 15 + cell[i % 6])));
        return grid;
    }

    private static Matrix MoveTo(Vector2 pixel)
    {
        return Matrix.CreateTranslation(2 * pixel.X / Width - 1, 2 * pixel.Y / Height - 1, 0.5f);
    }

    private static void BeginSolid(GraphicsDevice device)
    {
        device.Clear(Color.Navy);
        device.BlendState = BlendState.Opaque;
        device.DepthStencilState = DepthStencilState.Default;
        device.RasterizerState = RasterizerState.CullNone;
    }
}
