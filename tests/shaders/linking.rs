//! How vertex elements reach the vertex shader, and its outputs the pixel shader.

use crate::harness::*;
use crate::use_pair;

const COORDINATE: Color = [0.25, 0.5, 2.0, -3.0];
const COLOR: Color = [1.5, -0.5, 0.75, 0.125];
const INPUTS: &str = "dcl_position v0|dcl_color v1|dcl_texcoord v2";

#[test]
fn stages_link_by_usage_and_index() {
    let modern = |body: &str| format!("vs_3_0|{INPUTS}|dcl_position o3|mov o3, v0|{body}");
    let old = |body: &str| format!("vs_1_1|{INPUTS}|mov oPos, v0|{body}");
    let reader = |usage: &str| format!("ps_3_0|dcl_{usage} v4|mov oC0, v4");
    let two = "dcl_texcoord5 o0|dcl_normal5 o1|mov o0, v1|mov o1, v2";
    let packed = "dcl_fog o1.x|dcl_tangent o1.zw|mov o1, v2";
    let indexed = "dcl_texcoord0 o5|dcl_texcoord1 o6|dcl_texcoord2 o7|defi i0, 4, 1, 5, 0|defi i1, 2, 1, 1, 0|\
                   loop aL, i1|mov o5[aL].yz, v0[aL]|endloop|loop aL, i0|mov o11[aL], v0|endloop";
    let cases = [
        (modern(two), reader("texcoord5"), COLOR),
        (modern(two), reader("normal5"), COORDINATE),
        (modern(two), reader("texcoord4"), BLACK),
        (modern(packed), reader("fog"), [0.25, 0.0, 0.0, 1.0]),
        (
            modern(packed),
            "ps_3_0|dcl_fog v0.x|dcl_depth v0.y|dcl_tangent v0.zw|mov oC0, v0".into(),
            [0.25, 0.0, 2.0, -3.0],
        ),
        (modern(indexed), reader("texcoord0"), BLACK),
        (modern(indexed), reader("texcoord1"), [0.0, -0.5, 0.75, 1.0]),
        (modern(indexed), reader("texcoord2"), [0.0, 0.5, 2.0, 1.0]),
        (modern("dcl_color1 o0|mov o0, v1"), reader("color1_centroid"), COLOR),
        (modern("dcl_texcoord7 o0|mov o0, v2"), "ps_2_0|dcl t7|mov oC0, t7".into(), COORDINATE),
        (modern("dcl_binormal v9|dcl_color o0|mov o0, v9"), reader("color"), BLACK),
        (old("mov oD1, v1"), reader("color1"), [1.0, 0.0, 0.75, 0.125]),
        (old("mov oD0, v1"), "ps_1_1|mov r0, v0".into(), [1.0, 0.0, 0.75, 0.125]),
        (old("mov oT3.xy, v2"), reader("texcoord3"), [0.25, 0.5, 0.0, 1.0]),
        (old("mov oFog.x, v2.y"), reader("fog"), [0.5, 0.0, 0.0, 1.0]),
        (old("mov oT0, v2"), "ps_2_0|dcl v0|mov oC0, v0".into(), WHITE),
        (old("mov oT0, v2"), "ps_1_1|mov r0, v0".into(), WHITE),
        (old("mov oT0, v2"), reader("color"), WHITE),
        (old("mov oD0.y, v2"), reader("color"), [1.0, 0.5, 1.0, 1.0]),
        (old("mov oT0, v2"), reader("color1"), BLACK),
        (format!("vs_2_0|{INPUTS}|mov oPos, v0|if b0|mov oD0, v1|endif"), reader("color"), WHITE),
        (modern(two), reader("color"), BLACK),
    ];
    on_gpu(|gpu| {
        let target = gpu.bind_float_target(SIDE, SIDE);
        let mut tiles = Tiles::new();
        for (vertex, pixel, color) in &cases {
            use_pair(gpu, vertex, pixel);
            gpu.draw(quad(tiles.expect(*color, format!("{vertex} to {pixel}"))).color(COLOR).at(COORDINATE));
        }
        tiles.check(&gpu.resolved(target));
    });
}

#[test]
fn integer_elements_arrive_unnormalised_and_a_repeated_usage_takes_the_next_index() {
    let shorts: [i16; 4] = [-300, 7, 32767, -32768];
    let cases = [
        (VertexFormat::Byte4, [212.0, 254.0, 7.0, 0.0]),
        (VertexFormat::Short2, [-300.0, 7.0, 0.0, 1.0]),
        (VertexFormat::Short4, shorts.map(f32::from)),
    ];
    on_gpu(|gpu| {
        let target = gpu.bind_float_target(SIDE, SIDE);
        let mut tiles = Tiles::new().within(0.02);
        let vertex = "vs_2_0|dcl_position v0|dcl_position1 v1|mov oPos, v0|mov oT0, v1";
        use_pair(gpu, vertex, "ps_2_0|dcl t0|mov oC0, t0");
        for (format, color) in cases {
            let [low, high]: [f32; 2] = bytemuck::cast(shorts);
            let corners = gpu.corners(quad(tiles.expect(color, format!("{format:?}"))).color([low, high, 0.0, 0.0]));
            let elements = [Vertex::ELEMENTS[0], element(16, format, Usage::Position, 0)];
            gpu.bind_vertices(&[gpu.vertices(&corners).binding(size_of::<Vertex>(), &elements)], 0);
            gpu.draw_primitives(PrimitiveType::TriangleStrip, 0, 2);
        }
        tiles.check(&gpu.resolved(target));
    });
}

#[test]
fn only_points_with_a_size_are_sprites() {
    on_gpu(|gpu| {
        let target = gpu.bind_float_target(24, 8);
        let draw_point = |vertex: &str, x: f32, y: f32| {
            use_pair(gpu, vertex, "ps_2_0|dcl t0|mov oC0, t0");
            let point = Vertex { position: gpu.position(x, y, 0.5), color: [4.0; 4], coordinate: COORDINATE };
            gpu.draw_user(PrimitiveType::PointList, &[point], 1);
        };
        let without_size = format!("vs_2_0|{INPUTS}|mov oPos, v0|mov oT0, v2");
        draw_point(&format!("{without_size}|mov oPts, v1.x"), 4.0, 4.0);
        // The same shaders on triangles take their coordinates from the vertices.
        gpu.draw(quad(rect(20, 0, 2, 2)).at(COORDINATE));
        draw_point(&format!("vs_3_0|{INPUTS}|dcl_position o0|dcl_psize o1|mov o0, v0|mov o1, v1"), 12.0, 4.0);
        draw_point(&without_size, 17.5, 1.5);

        let sprite = Picture::from_fn(4, 4, |x, y| [(x as f32 + 0.5) / 4.0, (y as f32 + 0.5) / 4.0, 0.0, 1.0]);
        let mut expected =
            Picture::filled(24, 8, CLEAR).with(rect(17, 1, 1, 1), COORDINATE).with(rect(20, 0, 2, 2), COORDINATE);
        expected.paste(2, 2, &sprite);
        expected.paste(10, 2, &sprite);
        gpu.resolved(target).assert_is(&expected);
    });
}
