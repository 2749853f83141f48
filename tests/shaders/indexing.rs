//! Constants that a vertex shader reads through `a0`, from a storage buffer and from the uniform block.

use crate::harness::*;
use crate::programs::lines;

const PARAMETERS: &str = "float4 Bones[200]; float4 Index;";
/// `c230` is stored after the zeros that end the indexed registers.
const INDEXED: &str = "vs_3_0|bind c1, Bones|bind c0, Index|dcl_position v0|dcl_position o0|dcl_color o1|\
                       mova a0.x, c0.x|mov o0, v0|add o1, c1[a0.x], c230";

fn indexed_effect(gpu: &Gpu) -> Effect {
    gpu.effect(&one_pass(PARAMETERS, &lines(INDEXED), &Shader::Colored.source()))
}

/// Each draw has 3 KiB of its own constants, so they fill several pages.
#[test]
fn each_draw_indexes_its_own_constants() {
    with_and_without("storage-constants", |gpu| {
        let (target, mut tiles) = (gpu.bind_float_target(SIDE, SIDE), Tiles::new());
        let (indexed, plain) =
            (indexed_effect(gpu), gpu.effect(&one_pass("", PASS_THROUGH, &Shader::Colored.source())));
        let indices = [0.0, 7.0, 199.0, 200.0, 201.0, -2.0, 1e30, f32::NAN];
        for (draw, index) in (0..24u8).zip(indices.into_iter().cycle()) {
            let is_inside = (0.0..200.0).contains(&index);
            let expected = if is_inside { [index, draw.into(), 9.0, 1.0] } else { [0.0; 4] };
            let area = tiles.expect(expected, format!("draw {draw} of bone {index}"));
            for again in 0..10u8 {
                let bones: [Color; 200] = std::array::from_fn(|bone| [bone as f32, draw.into(), again.into(), 1.0]);
                gpu.apply(plain);
                gpu.draw(quad(area));
                indexed.set("Bones", &bones);
                indexed.set("Index", &[index; 4]);
                gpu.apply(indexed);
                gpu.draw(quad(area));
            }
        }
        tiles.check(&gpu.resolved(target));
    });
}

#[test]
fn only_a_shader_that_indexes_binds_the_storage_buffer() {
    Process::new().without_env("FNAVK_DISABLE").run(|| {
        let (layer, gpu) = (install_layer(), Gpu::new());
        let binds_for_ten_draws = |effect: Effect| {
            let before = layer.calls("vkCmdBindDescriptorSets");
            for index in 0..10u8 {
                effect.set("Index", &[f32::from(index); 4]);
                gpu.apply(effect);
                gpu.draw(quad(WHOLE));
            }
            gpu.backbuffer();
            layer.calls("vkCmdBindDescriptorSets") - before
        };
        let direct =
            gpu.effect(&one_pass(PARAMETERS, &lines(&INDEXED.replace("[a0.x]", "")), &Shader::Colored.source()));
        assert_eq!([direct, indexed_effect(&gpu)].map(binds_for_ten_draws), [10, 20]);
    });
}
