//! What the eight workloads draw. They are the call patterns of FNA games, with few pixels, so that a library's own cost
//! shows. `fnavk bench` issues them as FNA3D calls, and `benches/floor`, which includes this file, as bare Vulkan commands.

use fastrand::Rng;

#[derive(Clone, Copy)]
pub enum Pattern {
    /// Sprites that each have another texture than the last.
    TextureSwitches,
    /// A `SpriteBatch.Begin` and `End` for every few sprites, with changes of blending and scissor.
    SmallBatches,
    /// Full batches of one texture.
    SpriteFlood,
    /// Cubes, each with its own effect parameters, texture and buffers.
    LitModels,
    /// `DrawUserPrimitives`, which discards a vertex buffer for each draw.
    UserPrimitives,
    /// A chain of small render targets, each of which samples the one before.
    TargetSwitches,
    /// An upload into a font atlas before each draw from it.
    GlyphUploads,
    /// Combinations of blend and depth state that have not been used before. The longest frame is what matters.
    NewStates,
}

pub struct Workload {
    pub name: &'static str,
    pub pattern: Pattern,
    /// The warm-up frames are included.
    pub frames: usize,
    /// The draws in a frame, and the sprites or other shapes in each.
    pub draws: usize,
    pub shapes: usize,
}

#[rustfmt::skip]
pub const WORKLOADS: [Workload; 8] = [
    Workload { name: "texture-switches", pattern: Pattern::TextureSwitches, frames: 60, draws: 4000, shapes: 1 },
    Workload { name: "small-batches", pattern: Pattern::SmallBatches, frames: 60, draws: 1500, shapes: 3 },
    Workload { name: "sprite-flood", pattern: Pattern::SpriteFlood, frames: 30, draws: 10, shapes: BATCH_SPRITES },
    Workload { name: "lit-models", pattern: Pattern::LitModels, frames: 40, draws: 2000, shapes: 1 },
    Workload { name: "user-primitives", pattern: Pattern::UserPrimitives, frames: 60, draws: 2000, shapes: 1 },
    Workload { name: "target-switches", pattern: Pattern::TargetSwitches, frames: 60, draws: 101, shapes: 4 },
    Workload { name: "glyph-uploads", pattern: Pattern::GlyphUploads, frames: 60, draws: 100, shapes: 8 },
    Workload { name: "new-states", pattern: Pattern::NewStates, frames: 60, draws: 8, shapes: 4 },
];

pub const SPRITE_EFFECT: &str = include_str!("../../../asm/examples/sprite.fxa");
pub const LIT_EFFECT: &str = include_str!("../../../asm/examples/lit.fxa");

pub const SCREEN: [u32; 2] = [640, 360];
/// The sprites that fit in SpriteBatch's vertex buffer.
pub const BATCH_SPRITES: usize = 2048;
/// The textures that sprites and models take in turn. Each has the size of a glyph.
pub const SHEETS: usize = 64;
pub const CUBES: usize = 16;
pub const TARGETS: usize = 8;
pub const TARGET_SIDE: u32 = 64;
pub const GLYPH_SIDE: u32 = 16;
pub const ATLAS_SIDE: u32 = 1024;

pub const IDENTITY: [[f32; 4]; 4] = [[1., 0., 0., 0.], [0., 1., 0., 0.], [0., 0., 1., 0.], [0., 0., 0., 1.]];
pub const LIGHT_COLOR: [f32; 4] = [0.8; 4];
pub const AMBIENT_COLOR: [f32; 4] = [0.2; 4];
/// The unit vector towards the light.
pub const TO_LIGHT: [f32; 4] = [0.0, 0.0, -1.0, 0.0];

/// A position, a colour and a texture coordinate.
pub type SpriteVertex = [u32; 6];
/// A position, a normal and a texture coordinate.
pub type CubeVertex = [f32; 8];
pub type Glyph = [u8; (GLYPH_SIDE * GLYPH_SIDE * 4) as usize];

pub fn glyph(random: &mut Rng) -> Glyph {
    std::array::from_fn(|_| random.u8(..))
}

/// Where a frame's upload goes in the atlas.
pub fn glyph_corner(frame: usize, draw: usize) -> [u32; 2] {
    let cells = (ATLAS_SIDE / GLYPH_SIDE) as usize;
    [draw % cells, (2 * frame + draw / cells) % cells].map(|cell| cell as u32 * GLYPH_SIDE)
}

/// The corner and the size of a small batch's scissor.
pub fn batch_scissor(draw: usize) -> [[u32; 2]; 2] {
    [[draw as u32 % 50, 0], [580, SCREEN[1]]]
}

/// States by XNA's numbers.
pub struct States {
    /// The source factor, the destination factor and the function.
    pub blend: [usize; 3],
    pub depth_test: bool,
    pub depth_write: bool,
    pub depth_function: usize,
}

/// A different combination for each number.
pub fn new_states(number: usize) -> States {
    States {
        blend: [number % 10, number / 10 % 10, number / 100 % 3],
        depth_test: number & 1 != 0,
        depth_write: number & 2 != 0,
        depth_function: number / 4 % 8,
    }
}

/// The vertices of a rectangle in clip space: top left, top right, bottom left, bottom right.
fn corners([x, y, z]: [f32; 3], [width, height]: [f32; 2], tint: u32) -> [SpriteVertex; 4] {
    [(0.0, 0.0), (1.0, 0.0), (0.0, 1.0), (1.0, 1.0)].map(|(u, v)| {
        let [x, y, z, u, v] = [x + u * width, y - v * height, z, u, v].map(f32::to_bits);
        [x, y, z, tint, u, v]
    })
}

/// Sprites of about 4 by 4 pixels.
pub fn sprites(random: &mut Rng, count: usize) -> Vec<[SpriteVertex; 4]> {
    let sprite = |_| {
        let position = [random.f32() * 1.98 - 1.0, 1.0 - random.f32() * 1.98, 0.0];
        corners(position, [0.0125, 0.022], random.u32(..) | 0xff00_0000)
    };
    (0..count).map(sprite).collect()
}

pub fn sprite_indices() -> Vec<u16> {
    (0..BATCH_SPRITES as u16).flat_map(|sprite| [0, 1, 2, 3, 2, 1].map(|corner| 4 * sprite + corner)).collect()
}

/// The two triangles of a cell in a grid of 50 by 40.
pub fn grid_quad(draw: usize) -> [SpriteVertex; 6] {
    let position = [(draw % 50) as f32 / 25.0 - 1.0, 1.0 - (draw / 50) as f32 / 20.0, 0.5];
    let [a, b, c, d] = corners(position, [0.012, 0.02], u32::MAX);
    [a, b, c, b, d, c]
}

pub fn cube() -> ([CubeVertex; 8], [[u16; 6]; 6]) {
    let corners = std::array::from_fn(|corner| {
        let [x, y, z] = [4, 2, 1].map(|bit| if corner & bit == 0 { -1f32 } else { 1.0 });
        [x, y, z, x * 0.577, y * 0.577, z * 0.577, x.max(0.0), y.max(0.0)]
    });
    let faces = [[0, 1, 2, 3], [4, 6, 5, 7], [0, 4, 1, 5], [2, 3, 6, 7], [0, 2, 4, 6], [1, 5, 3, 7]];
    (corners, faces.map(|[a, b, c, d]| [a, b, c, c, b, d]))
}

/// The registers of a cube's `ViewProjection`, and its `DiffuseColor`.
pub fn model(random: &mut Rng) -> ([[f32; 4]; 4], [f32; 4]) {
    let [x, y] = [random.f32(), random.f32()].map(|unit| 2.0 * unit - 1.0);
    ([[0.005, 0.0, 0.0, x], [0.0, 0.009, 0.0, y], [0.0, 0.0, 0.01, 0.5], IDENTITY[3]], [random.f32(), 1.0, 1.0, 1.0])
}
