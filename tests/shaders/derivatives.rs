//! Derivatives and mip levels, also where the pixels of a two-by-two block part ways.

use crate::harness::*;
use crate::use_pair;

const TILE: i32 = 4;
/// Leaves `r1.x` negative in all but one pixel of each block, and the colour in `oC0`.
const PRELUDE: &str = "ps_3_0|dcl vPos.xy|dcl_color v0|dcl_texcoord v1|dcl_2d s0|def c0, 0.5, -1.25, 0, 1|\
                       defi i0, 2, 0, 0, 0|mul r1.xy, vPos, c0.x|frc r1.xy, r1|dp2add r1.x, r1, c0.w, c0.y|mov oC0, c0.z";

/// Each body, drawn with coordinates that change by 1/16 a pixel in x and 1/32 in y, and with the given w.
fn assert_results(gpu: &Gpu, cases: &[(&str, f32, Color)]) {
    let texture = gpu.create_texture(TextureKind::Flat, SurfaceFormat::Color, [64, 64, 1], 7, false);
    texture.parts().for_each(|part| gpu.write_color(part, numbered(part.level as usize)));
    gpu.set_texture(0, texture, POINT);
    // Each wraps a body, and says whether the other three pixels of a block still get its result.
    let surroundings = [
        ("#", true),
        ("texkill r1.x|#", false),
        ("if_gt r1.x, c0.z|#|endif", false),
        ("rep i0|break_lt r1.x, c0.z|#|endrep", false),
        ("setp_gt p0.x, r1.x, c0.z|callnz l0, p0.x|ret|label l0|#|ret", false),
    ];
    let (width, height) = (TILE * surroundings.len() as i32, TILE * cases.len() as i32);
    let target = gpu.bind_float_target(width, height);
    let mut expected = Picture::filled(width, height, CLEAR);
    for (row, &(body, w, color)) in (0..).zip(cases) {
        for (column, (surrounding, everywhere)) in (0..).zip(surroundings) {
            let area = rect(column * TILE, row * TILE, TILE, TILE);
            use_pair(gpu, PASS_THROUGH, &format!("{PRELUDE}|{}", surrounding.replace('#', body)));
            let mapped = quad(area).mapped([0.0, 0.0], [0.25, 0.125]);
            gpu.draw(Quad { coordinates: mapped.coordinates.map(|[u, v, ..]| [u, v, 0.0, w]), ..mapped });
            let shown = pixels_of(area).filter(|(x, y)| everywhere || x & y & 1 == 1);
            shown.for_each(|(x, y)| expected.set(x, y, color));
        }
    }
    gpu.resolved(target).assert_is(&expected);
}

#[test]
fn derivatives_run_right_and_down() {
    let cases = [
        ("dsx oC0, v1", 0.0, [0.0625, 0.0, 0.0, 0.0]),
        ("dsy oC0, v1", 0.0, [0.0, 0.03125, 0.0, 0.0]),
        ("dsx oC0, -v1.yxyx", 0.0, [0.0, -0.0625, 0.0, -0.0625]),
    ];
    on_gpu(|gpu| assert_results(gpu, &cases));
}

#[test]
fn each_kind_of_sampling_picks_its_level() {
    let cases = [
        ("texld oC0, v1, s0", 3.0, numbered(2)),
        ("texldb oC0, v1, s0", 2.0, numbered(4)),
        ("texldp oC0, v1, s0", 0.5, numbered(3)),
        ("texldl oC0, v1, s0", 5.0, numbered(5)),
        ("texldd oC0, v1, s0, v1.zzzz, v1.zwzz", 0.03125, numbered(1)),
    ];
    on_gpu(|gpu| assert_results(gpu, &cases));
}

#[test]
fn killed_pixels_still_compute_for_their_neighbours() {
    on_gpu(|gpu| {
        let target = gpu.bind_float_target(2, 2);
        use_pair(gpu, PASS_THROUGH, &format!("{PRELUDE}|texkill r1.x|mul r0, v1, v1|dsx oC0.x, r0.x|dsy oC0.y, r0.y"));
        gpu.draw(quad(target.area()).mapped([0.5, 1.5], [2.5, 3.5]));
        gpu.resolved(target).assert_only(rect(1, 1, 1, 1), [3.0, 5.0, 0.0, 0.0], CLEAR);
    });
}
