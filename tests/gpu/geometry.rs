//! Primitives, vertex formats, streams and instancing.

use bytemuck::cast_slice;
use half::f16;

use crate::harness::*;

/// Vertices at the given points, which are offset to the centres of pixels for lines and points.
fn shape(gpu: &Gpu, top: i32, offset: f32, points: &[(i32, i32)]) -> Vec<Vertex> {
    let position = |&(x, y): &(i32, i32)| gpu.position(x as f32 + offset, (top + y) as f32 + offset, 0.5);
    points.iter().map(|point| Vertex { position: position(point), color: WHITE, ..Default::default() }).collect()
}

#[test]
fn every_primitive_type_draws_through_every_call() {
    use PrimitiveType::*;
    // Each shape makes two primitives, and has vertices for a third that must not appear. Lines run off the picture or
    // turn outside the checked columns, since the pixel at a line's end is the driver's choice.
    type Case = (PrimitiveType, f32, &'static [(i32, i32)], &'static [Rect]);
    const CASES: [Case; 5] = [
        (
            TriangleList,
            0.0,
            &[(2, 0), (6, 0), (2, 2), (2, 2), (6, 0), (6, 2), (6, 0), (12, 0), (6, 3)],
            &[rect(2, 0, 4, 2)],
        ),
        (TriangleStrip, 0.0, &[(2, 0), (2, 3), (7, 0), (7, 3), (14, 0)], &[rect(2, 0, 5, 3)]),
        (
            LineList,
            0.5,
            &[(-2, 0), (20, 0), (-2, 2), (20, 2), (-2, 3), (20, 3)],
            &[rect(0, 0, 16, 1), rect(0, 2, 16, 1)],
        ),
        (LineStrip, 0.5, &[(-2, 1), (20, 1), (20, 3), (-2, 3)], &[rect(0, 1, 16, 1)]),
        (PointList, 0.5, &[(3, 1), (9, 2), (12, 3)], &[rect(3, 1, 1, 1), rect(9, 2, 1, 1)]),
    ];
    on_gpu(|gpu| {
        gpu.reset(parameters(16, 80));
        gpu.clear(BLACK);
        gpu.use_shader(Shader::Colored);
        // Reversed past a first index that is skipped, so that ignoring the indices shows.
        let indices: Vec<u16> = [0].into_iter().chain((0..9).rev()).collect();
        let (short, long) =
            (gpu.indices(&indices), gpu.indices(&Vec::from_iter(indices.iter().map(|&index| u32::from(index)))));
        let mut expected = Picture::filled(16, 80, BLACK);
        for (top, (call, (kind, offset, points, lit))) in
            (0..).step_by(4).zip((0..4).flat_map(|call| CASES.map(|case| (call, case))))
        {
            let mut vertices = shape(gpu, top, offset, points);
            vertices.resize(9, Vertex::default());
            if call > 0 {
                vertices.reverse();
            }
            vertices.splice(0..0, [Vertex::default(); 2]);
            gpu.bind_vertices(&[gpu.vertices(&vertices).standard_binding()], if call == 0 { 0 } else { 2 });
            match call {
                0 => gpu.draw_primitives(kind, 2, 2),
                1 => gpu.draw_indexed(kind, short, 2, 1, 2),
                2 => gpu.draw_indexed(kind, long, 2, 1, 2),
                _ => gpu.draw_instanced(kind, short, 2, 1, 2, 2),
            }
            expected =
                lit.iter().fold(expected, |picture, &area| picture.with(Rect { y: area.y + top, ..area }, WHITE));
        }
        gpu.backbuffer().assert_is(&expected);
    });
}

#[test]
fn neighbouring_strips_are_not_joined() {
    on_gpu(|gpu| {
        let areas = [rect(2, 2, 4, 4), rect(20, 30, 4, 4)];
        gpu.clear(BLACK);
        gpu.use_shader(Shader::Colored);
        gpu.bind_vertices(&[gpu.vertices(&areas.map(|area| gpu.corners(quad(area)))).standard_binding()], 0);
        gpu.draw_primitives(PrimitiveType::TriangleStrip, 0, 2);
        gpu.draw_primitives(PrimitiveType::TriangleStrip, 4, 2);
        gpu.backbuffer().assert_is(&Picture::filled(SIDE, SIDE, BLACK).with(areas[0], WHITE).with(areas[1], WHITE));
    });
}

#[test]
fn the_highest_short_index_is_a_vertex_and_long_indices_go_beyond_it() {
    on_gpu(|gpu| {
        let (mut tiles, vertices) = (Tiles::new(), gpu.vertex_buffer(false, 70_004 * size_of::<Vertex>()));
        gpu.clear(BLACK);
        gpu.use_shader(Shader::Colored);
        for (first, indices) in [
            (0xFFFC, gpu.indices(&[0xFFFC_u16, 0xFFFD, 0xFFFE, 0xFFFF])),
            (70_000, gpu.indices(&[70_000_u32, 70_001, 70_002, 70_003])),
        ] {
            let corners = gpu.corners(quad(tiles.expect(WHITE, first)));
            gpu.write_buffer(vertices, first * size_of::<Vertex>(), &corners, SetDataOptions::None);
            gpu.bind_vertices(&[vertices.standard_binding()], 0);
            gpu.draw_indexed(PrimitiveType::TriangleStrip, indices, 0, 0, 2);
        }
        tiles.check(&gpu.backbuffer());
    });
}

#[test]
fn the_base_vertex_counts_once_on_top_of_the_binding_offset() {
    on_gpu(|gpu| {
        let area = |index: i32| rect(4 * index, 0, 2, 2);
        let vertices = gpu.vertices(&Vec::from_iter((0..16).map(|index| gpu.corners(quad(area(index))))));
        let indices = gpu.indices(&[QUAD_INDICES, QUAD_INDICES.map(|index| index + 8)].concat());
        let mut expected = Picture::filled(SIDE, SIDE, BLACK);
        gpu.clear(BLACK);
        gpu.use_shader(Shader::Colored);
        // All in quads. FNA says that the bindings are not updated when only the base has changed.
        for (offset, base, indexed, updated) in [(0, 1, 0, 1), (0, 3, 0, 0), (4, 2, 0, 1), (4, 3, 2, 0), (12, -1, 2, 1)]
        {
            let mut binding = FNA3D_VertexBufferBinding { vertex_offset: 4 * offset, ..vertices.standard_binding() };
            call!(gpu, FNA3D_ApplyVertexBufferBindings, &mut binding, 1, updated, 4 * base);
            gpu.draw_indexed(PrimitiveType::TriangleList, indices, 4 * base, 3 * indexed, 2);
            expected = expected.with(area(offset + base + indexed), WHITE);
        }
        gpu.backbuffer().assert_is(&expected);
    });
}

const POSITIONS: [FNA3D_VertexElement; 1] = [Vertex::ELEMENTS[0]];

#[test]
fn every_vertex_format_reaches_the_shader() {
    let (floats, shorts, bytes) = ([1.5f32, -2.25, 300.0, 0.125], [-32767i16, 12345, 32767, -7], [255u8, 0, 51, 128]);
    let halves = floats.map(|float| f16::from_f32(float).to_bits());
    let (whole, fractions) = (shorts.map(f32::from), shorts.map(|short| f32::from(short) / 32767.0));
    on_gpu(|gpu| {
        let (target, mut tiles) = (gpu.bind_float_target(SIDE, SIDE), Tiles::new().within(0.0001));
        gpu.use_shader(Shader::Colored);
        for &format in VertexFormat::ALL {
            let (data, values, count): (&[u8], _, _) = match format {
                VertexFormat::Single => (cast_slice(&floats), floats, 1),
                VertexFormat::Vector2 => (cast_slice(&floats), floats, 2),
                VertexFormat::Vector3 => (cast_slice(&floats), floats, 3),
                VertexFormat::Vector4 => (cast_slice(&floats), floats, 4),
                VertexFormat::Color => (&bytes, bytes.map(|byte| f32::from(byte) / 255.0), 4),
                VertexFormat::Byte4 => (&bytes, bytes.map(f32::from), 4),
                VertexFormat::Short2 => (cast_slice(&shorts), whole, 2),
                VertexFormat::Short4 => (cast_slice(&shorts), whole, 4),
                VertexFormat::NormalizedShort2 => (cast_slice(&shorts), fractions, 2),
                VertexFormat::NormalizedShort4 => (cast_slice(&shorts), fractions, 4),
                VertexFormat::HalfVector2 => (cast_slice(&halves), floats, 2),
                VertexFormat::HalfVector4 => (cast_slice(&halves), floats, 4),
            };
            let expected = [0, 1, 2, 3].map(|index| if index < count { values[index] } else { BLACK[index] });
            let positions = gpu.vertices(&gpu.triangles(quad(tiles.expect(expected, format_args!("{format:?}")))));
            let colors = gpu.vertices(&[&[0xEE; 4], data].concat().repeat(6));
            let elements = [element(4, format, Usage::Color, 0)];
            gpu.bind_vertices(
                &[positions.binding(size_of::<Vertex>(), &POSITIONS), colors.binding(4 + data.len(), &elements)],
                0,
            );
            gpu.draw_primitives(PrimitiveType::TriangleList, 0, 2);
        }
        tiles.check(&gpu.resolved(target));
    });
}

#[test]
fn an_element_need_only_be_aligned_to_its_components() {
    on_gpu(|gpu| {
        gpu.use_shader(Shader::Colored);
        let positions = gpu.vertices(&gpu.triangles(quad(WHOLE)));
        let bind = |format, offset, vertex: &[u8]| {
            let (colors, elements) = (gpu.vertices(&vertex.repeat(6)), [element(offset, format, Usage::Color, 0)]);
            let streams = [positions.binding(size_of::<Vertex>(), &POSITIONS), colors.binding(vertex.len(), &elements)];
            gpu.bind_vertices(&streams, 0);
        };
        for (format, offset, stride) in [(VertexFormat::Vector3, 0, 17), (VertexFormat::Short2, 1, 8)] {
            bind(format, offset, &vec![0; stride]);
            log::expect_warning(&format!("offset is {offset} and vertexStride is {stride}; both must be multiples"));
        }
        bind(VertexFormat::Color, 1, &[9, 0, 255, 0, 255]);
        gpu.draw_primitives(PrimitiveType::TriangleList, 0, 2);
        gpu.backbuffer().assert_all(GREEN);
    });
}

#[test]
fn every_usage_links_by_name_across_sixteen_streams() {
    const NAMES: [&str; 13] = [
        "position",
        "color",
        "texcoord",
        "normal",
        "binormal",
        "tangent",
        "blendindices",
        "blendweight",
        "depth",
        "fog",
        "psize",
        "sample",
        "tessfactor",
    ];
    on_gpu(|gpu| {
        // After the position come the other twelve usages, then three more texture coordinates.
        let semantics = Vec::from_iter((1..13).map(|usage| (usage, 0)).chain([(2, 1), (2, 7), (2, 15)]));
        let mut source =
            String::from("vs_3_0\n dcl_position v0\n dcl_position o0\n dcl_color o1\n def c0, 2, 0, 0, 0\n");
        source.extend(
            (1..)
                .zip(&semantics)
                .map(|(register, (usage, index))| format!("dcl_{}{index} v{register}\n", NAMES[*usage])),
        );
        source += "mov r0, c0.y\n";
        source.extend((1..16).rev().map(|register| format!("mad r0, r0, c0.x, v{register}.x\n")));
        gpu.use_shaders(&(source + "mov o0, v0\n mov o1, r0"), &Shader::Colored.source());

        let (target, mut tiles) = (gpu.bind_float_target(SIDE, SIDE), Tiles::new().within(0.01));
        let (zeros, ones) = (gpu.vertices(&[0.0f32; 6]), gpu.vertices(&[1.0f32; 6]));
        let elements = Vec::from_iter(
            semantics.iter().map(|&(usage, index)| [element(0, VertexFormat::Single, Usage::ALL[usage], index)]),
        );
        for lit in 0..15 {
            let tile = tiles.expect([(1 << lit) as f32; 4], format_args!("{:?}", elements[lit]));
            let mut bindings =
                Vec::from_iter((0..15).rev().map(|at| if at == lit { ones } else { zeros }.binding(4, &elements[at])));
            bindings.push(gpu.vertices(&gpu.triangles(quad(tile))).binding(size_of::<Vertex>(), &POSITIONS));
            gpu.bind_vertices(&bindings, 0);
            gpu.draw_primitives(PrimitiveType::TriangleList, 0, 2);
        }
        tiles.check(&gpu.resolved(target));
    });
}

#[test]
fn a_declaration_is_copied_and_may_change_in_place() {
    on_gpu(|gpu| {
        let (mut tiles, mut elements) = (Tiles::new(), Vertex::ELEMENTS);
        gpu.clear(BLACK);
        gpu.use_shader(Shader::Colored);
        for (offset, color) in [(16, RED), (32, GREEN), (16, RED)] {
            let vertices = gpu.vertices(&gpu.triangles(quad(tiles.expect(color, offset)).color(RED).at(GREEN)));
            elements[1].offset = offset;
            gpu.bind_vertices(&[vertices.binding(size_of::<Vertex>(), &elements)], 0);
            elements[1].offset = 0;
            gpu.draw_primitives(PrimitiveType::TriangleList, 0, 2);
        }
        tiles.check(&gpu.backbuffer());
    });
}

#[test]
fn a_declaration_works_again_after_thousands_of_others() {
    on_gpu(|gpu| {
        let (mut tiles, other) = (Tiles::new(), gpu.vertices(&[0_u32]));
        for (round, color) in [(0, RED), (1, GREEN), (2, BLUE)] {
            gpu.fill(tiles.expect(color, round), color);
            for number in 0..3000 {
                let position = [element(4 * (number % 100), VertexFormat::Single, Usage::Position, round)];
                gpu.bind_vertices(&[other.binding(400 + 4 * (number as usize / 100), &position)], 0);
            }
        }
        tiles.check(&gpu.backbuffer());
    });
}

/// Moves each vertex by its texture coordinate.
const SHIFTED: &str = "vs_3_0
    dcl_position v0
    dcl_color v1
    dcl_texcoord v2
    dcl_position o0
    dcl_color o1
    add o0.xy, v0, v2
    mov o0.zw, v0
    mov o1, v1";

#[test]
fn all_instances_of_one_draw_come_before_the_next_draws() {
    on_gpu(|gpu| {
        let corners = [(0, RED), (1, GREEN)].map(|(x, color)| gpu.corners(quad(rect(x, 0, 1, 1)).color(color)));
        let indices = gpu.indices(&[QUAD_INDICES, QUAD_INDICES.map(|index| index + 4)].concat());
        let shifts = gpu.vertices(&[[0.0, 0.0, 0.0, 0.0], [2.0 / SIDE as f32, 0.0, 0.0, 0.0]]);
        let shift = [element(0, VertexFormat::Vector4, Usage::TextureCoordinate, 0)];
        let per_instance = FNA3D_VertexBufferBinding { instance_frequency: 1, ..shifts.binding(16, &shift) };
        gpu.use_shaders(SHIFTED, &Shader::Colored.source());
        gpu.bind_vertices(
            &[gpu.vertices(&corners).binding(size_of::<Vertex>(), &Vertex::ELEMENTS[..2]), per_instance],
            0,
        );
        gpu.draw_instanced(PrimitiveType::TriangleList, indices, 0, 0, 2, 2);
        gpu.draw_instanced(PrimitiveType::TriangleList, indices, 0, 6, 2, 2);
        gpu.backbuffer().cropped(rect(0, 0, 3, 1)).assert_only(rect(0, 0, 1, 1), RED, GREEN);
    });
}

#[test]
fn instance_data_steps_at_any_frequency_or_a_warning_says_not() {
    with_and_without("vertex-divisor", |gpu| {
        assert_eq!(call!(gpu, FNA3D_SupportsHardwareInstancing), 1);
        gpu.use_shaders(SHIFTED, &Shader::Colored.source());
        gpu.clear(BLACK);
        let shifts = gpu.vertices(&Vec::from_iter((0..12).map(|instance| [instance as f32 * 2.0 / SIDE as f32, 0.0])));
        let (colors, indices) = (gpu.vertices(&Vec::from_iter((0..16).map(numbered))), gpu.indices(&QUAD_INDICES));
        let shift = [element(0, VertexFormat::Vector2, Usage::TextureCoordinate, 0)];
        let color = [element(0, VertexFormat::Vector4, Usage::Color, 0)];
        let frequencies = [1, 2, 3, 5, 100, 1];
        for (y, instance_frequency) in (0..).zip(frequencies) {
            // The base vertex moves only the stream that steps with the vertex. A binding's offset moves any.
            let corners = gpu.vertices(&[[Vertex::default(); 4], gpu.corners(quad(rect(0, y, 1, 1)))]);
            let bindings = [
                corners.binding(size_of::<Vertex>(), &POSITIONS),
                FNA3D_VertexBufferBinding { instance_frequency: 1, ..shifts.binding(8, &shift) },
                FNA3D_VertexBufferBinding { instance_frequency, vertex_offset: 2, ..colors.binding(16, &color) },
            ];
            gpu.bind_vertices(&bindings, 4);
            gpu.draw_instanced(PrimitiveType::TriangleList, indices, 4, 0, 2, 12);
        }

        let (picture, warnings) = (gpu.backbuffer(), log::take_warnings().len());
        assert!(warnings <= usize::from(!gpu.has("vertex-divisor")));
        let mut expected = Picture::filled(SIDE, SIDE, BLACK);
        let step = |y: i32| if warnings == 0 { frequencies[y as usize] } else { 1 };
        expected.paste(0, 0, &Picture::from_fn(12, 6, |x, y| numbered((2 + x / step(y)) as usize)));
        picture.assert_is(&expected);
    });
}

#[test]
fn the_last_vertex_and_the_last_instance_need_no_padding() {
    const STRIDE: usize = size_of::<Vertex>() + 16;
    let padded = |vertices: &[Vertex]| {
        let bytes = vertices.iter().flat_map(|vertex| [bytemuck::bytes_of(vertex), &[0; 16]].concat());
        Vec::from_iter(bytes.take(vertices.len() * STRIDE - 16))
    };
    on_gpu(|gpu| {
        let mut tiles = Tiles::new();
        gpu.use_shader(Shader::Colored);
        for dynamic in [false, true] {
            let bytes = padded(&gpu.triangles(quad(tiles.expect(GREEN, dynamic)).color(GREEN)));
            let buffer = gpu.vertex_buffer(dynamic, bytes.len());
            gpu.write_buffer(buffer, 0, &bytes, SetDataOptions::None);
            gpu.bind_vertices(&[buffer.binding(STRIDE, &Vertex::ELEMENTS)], 0);
            gpu.draw_primitives(PrimitiveType::TriangleList, 0, 2);
        }
        let corners = gpu.vertices(&gpu.corners(quad(tiles.expect(BLUE, "the last instance"))));
        let colors = gpu.vertices(&padded(&[RED, BLUE].map(|color| Vertex { color, ..Vertex::default() })));
        let each_instance =
            FNA3D_VertexBufferBinding { instance_frequency: 1, ..colors.binding(STRIDE, &Vertex::ELEMENTS[1..2]) };
        gpu.bind_vertices(&[corners.binding(size_of::<Vertex>(), &Vertex::ELEMENTS[..1]), each_instance], 0);
        gpu.draw_instanced(PrimitiveType::TriangleList, gpu.indices(&QUAD_INDICES), 0, 0, 2, 2);
        tiles.check(&gpu.backbuffer());
    });
}
