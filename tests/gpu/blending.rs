//! Blend states, write masks and the multisample mask.

use crate::harness::*;

const SOURCE: Color = rgba(150, 60, 110, 90);
const DESTINATION: Color = rgba(40, 130, 70, 200);
const FACTOR: FNA3D_Color = FNA3D_Color { r: 220, g: 30, b: 180, a: 120 };

fn color_of(FNA3D_Color { r, g, b, a }: FNA3D_Color) -> Color {
    rgba(r, g, b, a)
}

/// Direct3D's blend equation, with FNA3D's rule for when blending is off.
fn blended(state: &FNA3D_BlendState) -> Color {
    let color = (state.color_source_blend, state.color_destination_blend, state.color_blend_function);
    let alpha = (state.alpha_source_blend, state.alpha_destination_blend, state.alpha_blend_function);
    if [color, alpha].iter().all(|&(from, to, _)| (from, to) == (Blend::One as i32, Blend::Zero as i32)) {
        return SOURCE;
    }
    [0, 1, 2, 3].map(|channel| {
        let (source, destination, constant) =
            (SOURCE[channel], DESTINATION[channel], color_of(state.blend_factor)[channel]);
        let factor = |number: i32| match Blend::ALL[number as usize] {
            Blend::One => 1.0,
            Blend::Zero => 0.0,
            Blend::SourceColor => source,
            Blend::InverseSourceColor => 1.0 - source,
            Blend::SourceAlpha => SOURCE[3],
            Blend::InverseSourceAlpha => 1.0 - SOURCE[3],
            Blend::DestinationColor => destination,
            Blend::InverseDestinationColor => 1.0 - destination,
            Blend::DestinationAlpha => DESTINATION[3],
            Blend::InverseDestinationAlpha => 1.0 - DESTINATION[3],
            Blend::BlendFactor => constant,
            Blend::InverseBlendFactor => 1.0 - constant,
            Blend::SourceAlphaSaturation if channel == 3 => 1.0,
            Blend::SourceAlphaSaturation => SOURCE[3].min(1.0 - DESTINATION[3]),
        };
        let (from, to, function) = if channel == 3 { alpha } else { color };
        let (from, to) = (source * factor(from), destination * factor(to));
        let result = match BlendFunction::ALL[function as usize] {
            BlendFunction::Add => from + to,
            BlendFunction::Subtract => from - to,
            BlendFunction::ReverseSubtract => to - from,
            BlendFunction::Max => source.max(destination),
            BlendFunction::Min => source.min(destination),
        };
        result.clamp(0.0, 1.0)
    })
}

fn check_equations(gpu: &Gpu, states: impl IntoIterator<Item = FNA3D_BlendState>) {
    let mut tiles = Tiles::new().within(2.0 * STEP);
    gpu.clear(DESTINATION);
    for state in states {
        gpu.set_blend(state);
        gpu.fill(tiles.expect(blended(&state), format_args!("{state:?}")), SOURCE);
    }
    tiles.check(&gpu.backbuffer());
}

/// Neighbouring states differ in one field, so a field that is left out of a comparison or a key shows.
#[test]
fn every_factor_and_function_works_in_every_slot() {
    on_gpu(|gpu| {
        let base =
            FNA3D_BlendState { blend_factor: FACTOR, ..blending(Blend::SourceAlpha, Blend::InverseDestinationAlpha) };
        let (factors, functions) = (0..Blend::ALL.len() as i32, 0..BlendFunction::ALL.len() as i32);
        let mut states = Vec::new();
        states.extend(factors.clone().map(|color_source_blend| FNA3D_BlendState { color_source_blend, ..base }));
        states.extend(
            factors.clone().map(|color_destination_blend| FNA3D_BlendState { color_destination_blend, ..base }),
        );
        states.extend(factors.clone().map(|alpha_source_blend| FNA3D_BlendState { alpha_source_blend, ..base }));
        states.extend(factors.map(|alpha_destination_blend| FNA3D_BlendState { alpha_destination_blend, ..base }));
        states.extend(functions.clone().map(|color_blend_function| FNA3D_BlendState { color_blend_function, ..base }));
        states.extend(functions.map(|alpha_blend_function| FNA3D_BlendState { alpha_blend_function, ..base }));
        check_equations(gpu, states);
    });
}

#[test]
fn blending_is_off_only_when_colour_and_alpha_are_both_opaque() {
    on_gpu(|gpu| {
        let states = [BlendFunction::ReverseSubtract, BlendFunction::Max, BlendFunction::Min].map(|function| {
            let off = FNA3D_BlendState {
                color_blend_function: function as i32,
                alpha_blend_function: function as i32,
                ..OPAQUE
            };
            let one = Blend::One as i32;
            [
                off,
                FNA3D_BlendState { alpha_destination_blend: one, ..off },
                FNA3D_BlendState { color_destination_blend: one, ..off },
            ]
        });
        check_equations(gpu, states.into_iter().flatten());
    });
}

fn masked(mask: i32, written: Color, kept: Color) -> Color {
    [0, 1, 2, 3].map(|channel| if mask >> channel & 1 != 0 { written[channel] } else { kept[channel] })
}

#[test]
fn every_write_mask_keeps_the_other_channels() {
    on_gpu(|gpu| {
        let mut tiles = Tiles::new();
        gpu.clear(DESTINATION);
        for mask in 0..16 {
            gpu.set_blend(FNA3D_BlendState { color_write_enable: mask, ..OPAQUE });
            gpu.fill(tiles.expect(masked(mask, SOURCE, DESTINATION), mask), SOURCE);
        }
        tiles.check(&gpu.backbuffer());
    });
}

#[test]
fn each_target_has_its_own_write_mask_or_a_warning_says_not() {
    with_and_without("independent-blend", |gpu| {
        let targets = [(); 4].map(|()| gpu.target(8, 1));
        let cases = [[1, 2, 4, 8], [1, 6, 4, 8], [1, 6, 11, 8], [1, 6, 11, 0], [5, 5, 5, 5]];
        gpu.set_targets(&targets, None);
        gpu.clear(DESTINATION);
        for (x, [color_write_enable, color_write_enable1, color_write_enable2, color_write_enable3]) in (0..).zip(cases)
        {
            gpu.set_blend(FNA3D_BlendState {
                color_write_enable,
                color_write_enable1,
                color_write_enable2,
                color_write_enable3,
                ..OPAQUE
            });
            gpu.draw_with(Shader::FourTargets, quad(rect(x, 0, 1, 1)).color(SOURCE));
        }
        let pictures = targets.map(|target| gpu.resolved(target));

        let warnings = log::take_warnings().len();
        assert!(warnings <= usize::from(!gpu.has("independent-blend")));
        for (index, picture) in pictures.iter().enumerate() {
            let mut expected = Picture::filled(8, 1, DESTINATION);
            for (x, masks) in (0..).zip(cases) {
                let mask = masks[if warnings == 0 { index } else { 0 }];
                expected.set(x, 0, masked(mask, rotated(SOURCE, index), DESTINATION));
            }
            picture.assert_near(&expected, EXACT, format_args!("target {index}"));
        }
    });
}

#[test]
fn the_blend_factor_is_the_last_one_set_by_either_route() {
    on_gpu(|gpu| {
        let mut tiles = Tiles::new();
        let mut expect = |factor: FNA3D_Color, what| {
            let mut found = FNA3D_Color::default();
            call!(gpu, FNA3D_GetBlendFactor, &mut found);
            assert_eq!(found, factor, "{what}");
            gpu.fill(tiles.expect(color_of(factor), what), WHITE);
        };
        let state = FNA3D_BlendState { blend_factor: FACTOR, ..blending(Blend::BlendFactor, Blend::Zero) };
        let mut other = FNA3D_Color { r: 1, g: 2, b: 3, a: 4 };
        gpu.clear(BLACK);
        gpu.set_blend(state);
        expect(FACTOR, "from the state");
        call!(gpu, FNA3D_SetBlendFactor, &mut other);
        expect(other, "alone");
        gpu.set_blend(state);
        expect(FACTOR, "from the same state again");
        call!(gpu, FNA3D_ApplyBlendState, &mut FNA3D_BlendState { blend_factor: other, ..state });
        expect(other, "through ApplyBlendState");
        tiles.check(&gpu.backbuffer());
    });
}

#[test]
fn the_multisample_mask_is_the_last_one_set_by_either_route() {
    on_gpu(|gpu| {
        let target = gpu.target_in(SurfaceFormat::Color, SIDE, SIDE, 4);
        let mut tiles = Tiles::new().within(STEP);
        let mut expect = |mask: i32| {
            assert_eq!(call!(gpu, FNA3D_GetMultiSampleMask), mask);
            let share = (mask & 15).count_ones() as f32 / 4.0;
            gpu.fill(tiles.expect([share; 4], format_args!("mask {mask:#x}")), WHITE);
        };
        gpu.set_targets(&[target], None);
        gpu.clear(CLEAR);
        for (by_state, alone) in [(1, 6), (1, 0), (-2, -1), (0x70, 8)] {
            gpu.set_blend(FNA3D_BlendState { multi_sample_mask: by_state, ..OPAQUE });
            expect(by_state);
            call!(gpu, FNA3D_SetMultiSampleMask, alone);
            expect(alone);
        }
        tiles.check(&gpu.resolved(target));
    });
}

#[test]
fn the_multisample_mask_does_nothing_to_a_single_sample() {
    on_gpu(|gpu| {
        gpu.clear(BLUE);
        call!(gpu, FNA3D_SetMultiSampleMask, 2);
        gpu.fill(WHOLE, RED);
        gpu.backbuffer().assert_all(RED);
    });
}
