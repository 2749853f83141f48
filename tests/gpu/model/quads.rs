//! Random full-screen quads, which invite the library to leave out a clear, a load or a depth test, or just miss a
//! condition for it.

use FNA3D::xna::CompareFunction::*;
use fastrand::Rng;

use super::on_and_off::*;
use crate::harness::*;

const SIZE: [i32; 2] = [256, 128];
const AREA: Rect = rect(0, 0, SIZE[0], SIZE[1]);
const FRAMES: u64 = 600;
/// Takes positions from pixels to clip space.
const PLACES: &str = "bind c0, Scale\n bind c1, Offset\n mul r0, v0, c0\n add o0, r0, c1";
const ALSO_MOVES: &str =
    "bind c0, Scale\n bind c1, Offset\n mad r0, v0, c0, c1\n mad r0.x, v2.x, v2.x, r0.x\n mov o0, r0";
const WRITES_BOTH: &str = "ps_3_0\n dcl_color v0\n mov oC0, v0\n mov oC1, v0.yzwx";
const KILLS: &str = "ps_3_0\n dcl_color v0\n dcl vPos.xy\n def c0, -9, 0, 0, 0
    add r1, vPos.x, c0.x\n texkill r1\n mov oC0, v0\n mov oC1, v0";
const WRITES_DEPTH: &str = "ps_3_0\n dcl_color v0\n mov oC0, v0\n mov oC1, v0\n mov oDepth, v0.x";

/// Makes a draw's choices so that at most one of them is unusual. Several at once would hide each other.
struct Choices<'a> {
    random: &'a mut Rng,
    /// How many unusual values are still to be passed over, or `None` once one has been taken.
    to_pass: Option<usize>,
}

/// More than a draw is offered, so that some draws have none.
const UNUSUAL_VALUES: usize = 64;

impl Choices<'_> {
    fn usually<T: Copy>(&mut self, usual: &[T], unusual: &[T]) -> T {
        let taken = self.to_pass.and_then(|at| unusual.get(at).copied());
        self.to_pass = self.to_pass.and_then(|at| at.checked_sub(unusual.len()));
        taken.unwrap_or_else(|| pick(self.random, usual))
    }
}

/// The top left, top right, bottom left and bottom right corners, in pixels.
fn corners(choices: &mut Choices) -> [Vertex; 4] {
    let (color, depth) =
        (numbered(choices.random.usize(..200)), choices.usually(&[0.0, 0.5, 0.75, 1.0], &[-0.01, 1.01]));
    let (mut edges, side) = ([0, 0, SIZE[0], SIZE[1]].map(|edge| edge as f32), choices.random.usize(..4));
    let inwards = if side < 2 { 1.0 } else { -1.0 };
    edges[side] += inwards * choices.usually(&[0.0, 0.0, 0.01, -0.5, -3000.0], &[0.07, 0.15, 0.15, 0.51]);
    let mut corners = [(0, 1), (2, 1), (0, 3), (2, 3)].map(|(x, y)| Vertex {
        position: [edges[x], edges[y], depth, 1.0],
        color,
        coordinate: [0.0; 4],
    });
    corners[0].coordinate[0] = 0.5;
    let corner = &mut corners[3];
    corner.position[choices.random.usize(..2)] += choices.usually(&[0.0, 0.0, 900.0], &[-9.0, -3000.0]);
    corner.position[3] = choices.usually(&[1.0], &[0.5, 2.0]);
    corners
}

fn set_states(gpu: &Gpu, choices: &mut Choices) {
    let blends = [
        ADDITIVE,
        FNA3D_BlendState { alpha_destination_blend: Blend::One as i32, ..OPAQUE },
        FNA3D_BlendState { color_write_enable: 0, color_write_enable1: 0, ..OPAQUE },
        FNA3D_BlendState { color_write_enable: 7, ..OPAQUE },
        FNA3D_BlendState { color_write_enable1: 14, ..OPAQUE },
        FNA3D_BlendState { multi_sample_mask: 5, ..OPAQUE },
    ];
    gpu.set_blend(choices.usually(&[OPAQUE], &blends));
    let reading = |function| FNA3D_DepthStencilState { depth_buffer_write_enable: 0, ..depth_test(function) };
    let (always, stencil) = (depth_test(Always), stencil_test(Equal, StencilOperation::Increment, 0));
    let both = FNA3D_DepthStencilState { stencil_enable: 1, stencil_function: Equal as i32, ..always };
    let unusual = [DEPTH, DEPTH, DEPTH, DEPTH, reading(Always), reading(Less), reading(Greater), stencil, both];
    gpu.set_depth_stencil(choices.usually(&[NO_DEPTH, always, reading(LessEqual)], &unusual));
    let culling = |mode: CullMode| FNA3D_RasterizerState { cull_mode: mode as i32, ..SOLID };
    let wireframe = FNA3D_RasterizerState { fill_mode: FillMode::Wireframe as i32, ..SOLID };
    let unusual = [culling(CullMode::Clockwise), SCISSORED, wireframe];
    gpu.set_rasterizer(choices.usually(&[SOLID, culling(CullMode::CounterClockwise)], &unusual));
    let parts = [rect(0, 1, 256, 127), rect(0, 0, 255, 128)];
    gpu.set_scissor(pick(choices.random, &parts));
    gpu.set_viewport(choices.usually(&[AREA], &parts));
}

/// Draws two triangles in one of the ways that games have. The unusual orders of the corners leave a gap, or face away.
fn draw_quad(gpu: &Gpu, choices: &mut Choices, dynamic: Buffer) {
    let orders = [[0, 1, 2, 0, 1, 3], [0, 1, 2, 1, 3, 0], [0, 1, 2, 1, 2, 3], [0, 1, 2, 3, 1, 1], [0, 1, 2, 0, 1, 2]];
    let (corners, order) = (corners(choices), choices.usually(&[QUAD_INDICES, [0, 1, 3, 0, 3, 2]], &orders));
    let (way, opens_diagonal) = choices.usually(&[0, 1, 2, 3].map(|way| (way, false)), &[(0, true); 2]);
    let mut vertices = if way == 0 { order.map(|at| corners[at as usize]).to_vec() } else { corners.to_vec() };
    if opens_diagonal {
        vertices[3].position[1] += 40.0;
    }
    // The draw has to skip these, in the binding or in its own arguments.
    let skipped = [(); 2].map(|()| choices.random.i32(0..2));
    vertices.splice(..0, vec![corners[3]; skipped.iter().sum::<i32>() as usize]);
    let buffer = if choices.random.bool() { gpu.vertices(&vertices) } else { dynamic };
    if buffer == dynamic {
        gpu.write_buffer(buffer, 0, &vertices, SetDataOptions::Discard);
    }
    if choices.usually(&[false], &[true]) {
        let last = (vertices.len() - 1) * size_of::<Vertex>();
        gpu.write_buffer(buffer, last, &[[99.0f32, 99.0]], SetDataOptions::None);
    }
    gpu.bind_vertices(&[FNA3D_VertexBufferBinding { vertex_offset: skipped[0], ..buffer.standard_binding() }], 0);
    let kind = choices.usually(&[PrimitiveType::TriangleList], &[PrimitiveType::LineList]);
    match way {
        0 => gpu.draw_primitives(kind, skipped[1], 2),
        1 => gpu.draw_primitives(PrimitiveType::TriangleStrip, skipped[1], 2),
        2 => gpu.draw_indexed(kind, gpu.indices(&order), skipped[1], 0, 2),
        _ => gpu.draw_indexed(kind, gpu.indices(&[[3; 6], order.map(u32::from)].concat()), skipped[1], 6, 2),
    }
}

/// Gives the two targets of each frame. Where there is a depth buffer, its depth and stencil are added to them.
fn play(gpu: &Gpu) -> Vec<[Vec<u8>; 2]> {
    let effect = |vertex, pixel| {
        gpu.effect(&one_pass("float4 Scale; float4 Offset;", &PASS_THROUGH.replace("mov o0, v0", vertex), pixel))
    };
    let (usual, writes_one) = (effect(PLACES, WRITES_BOTH), Shader::Colored.source());
    let others = [(ALSO_MOVES, WRITES_BOTH), (PLACES, KILLS), (PLACES, WRITES_DEPTH), (PLACES, &writes_one)]
        .map(|(vertex, pixel)| effect(vertex, pixel));
    let sets = [0, 0, 4, most_samples(gpu)].map(|samples| {
        let pair = [(); 2].map(|()| gpu.target_in(SurfaceFormat::Color, SIZE[0], SIZE[1], samples));
        (pair, gpu.depth_for(pair[0], DepthFormat::D24S8))
    });
    // Without it, a target that the shader does not write cannot be masked.
    let most_targets = if gpu.has("independent-blend") { 2 } else { 1 };
    let dynamic = gpu.vertex_buffer(true, 2 * QUAD_BYTES);
    let copies = Vec::from_iter((0..FRAMES).map(|frame| {
        let random = &mut Rng::with_seed(frame);
        let (pair, depth) = pick(random, &sets);
        // Every fourth frame has several draws and passes, which can see each other's results.
        let most = if frame % 4 == 3 { 3 } else { 1 };
        for _ in 0..random.usize(1..=most) {
            gpu.set_targets(&pair[..random.usize(1..=most_targets)], mostly(random, Some(depth), &[None]));
            for draw in 0..random.usize(1..=most) {
                if random.u8(..4) < if draw == 0 { 3 } else { 1 } {
                    let aspects = mostly(random, CLEAR_ALL, &[CLEAR_COLOR, CLEAR_DEPTH, CLEAR_STENCIL]);
                    let color = numbered(frame as usize % 200);
                    gpu.clear_some(aspects, color, mostly(random, 1.0, &[0.6]), random.i32(0..2));
                }
                let to_pass = Some(random.usize(..UNUSUAL_VALUES));
                let choices = &mut Choices { random, to_pass };
                let effect = choices.usually(&[usual], &others);
                effect.set("Scale", &[2.0 / SIZE[0] as f32, -2.0 / SIZE[1] as f32, 1.0, 1.0]);
                effect.set("Offset", &[choices.usually(&[-1.0f32], &[-0.99]), 1.0, 0.0, 0.0]);
                gpu.apply(effect);
                set_states(gpu, choices);
                draw_quad(gpu, choices, dynamic);
            }
        }
        if random.u8(..3) == 0 {
            gpu.set_targets(&pair[..1], Some(depth));
            gpu.set_rasterizer(SOLID);
            gpu.reveal_stencil(AREA);
            gpu.set_blend(ADDITIVE);
            gpu.set_depth_stencil(FNA3D_DepthStencilState { depth_buffer_write_enable: 0, ..DEPTH });
            [0.1, 0.3, 0.55, 0.7, 0.9].into_iter().for_each(|depth| gpu.fill_at(AREA, rgba(0, 0, 1, 0), depth));
        }
        let copies = pair.map(|target| {
            let copy = gpu.target(SIZE[0], SIZE[1]);
            gpu.set_targets(&[copy], None);
            super::surface::States::default().apply(gpu);
            gpu.show(AREA, target.texture);
            copy
        });
        gpu.bind_backbuffer();
        gpu.swap();
        copies
    }));
    copies.into_iter().map(|pair| pair.map(|copy| gpu.read(copy.texture))).collect()
}

#[test]
fn full_screen_quads_are_the_same_without_optimisations() {
    assert_same_without("skip-covered-clears,skip-depth-tests", play, Layer::take_cleared_pixels);
}
