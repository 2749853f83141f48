//! A frame that needs every kind of Vulkan object. It goes on after failures, as a game in C would.

use crate::harness::*;

const AREA: Rect = rect(0, 0, 8, 8);

/// Returns whether everything came out right.
pub fn draw_scene(gpu: &Gpu) -> bool {
    let (texture, target) = (gpu.solid_texture(RED), gpu.target_in(SurfaceFormat::Color, 8, 8, 4));
    let depth = gpu.depth_for(target, DepthFormat::D24S8);
    gpu.set_targets(&[target], Some(depth));
    gpu.clear(RED);
    gpu.bind_backbuffer();
    gpu.clear(BLUE);
    let query = gpu.measure(gpu.query(), || gpu.show(AREA, target.texture));
    gpu.swap();

    let (corners, indices) = (gpu.vertices(&gpu.corners(quad(rect(8, 0, 8, 8)))), gpu.indices(&QUAD_INDICES));
    gpu.set_texture(0, texture, POINT);
    gpu.bind_vertices(&[corners.standard_binding()], 0);
    gpu.draw_indexed(PrimitiveType::TriangleList, indices, 0, 0, 2);
    // A blank compressed texture is zeroed from a buffer of its own.
    if gpu.can_sample(SurfaceFormat::Dxt1) {
        gpu.show(rect(32, 0, 1, 1), gpu.create_texture(TextureKind::Flat, SurfaceFormat::Dxt1, [4, 4, 1], 1, false));
    }
    let row = gpu.read_backbuffer(rect(0, 0, 17, 1));
    let count = gpu.pixel_count(query);
    gpu.swap();
    row == Picture::filled(17, 1, RED).with(rect(16, 0, 1, 1), BLUE).bytes()
        && (count == 64 || (count > 0 && !gpu.has("precise-queries")))
}
