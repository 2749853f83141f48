//! Depth and stencil states, proved by drawing.

use std::cmp::Ordering;

use crate::harness::*;

fn passes(function: i32, order: Ordering) -> bool {
    match CompareFunction::ALL[function as usize] {
        CompareFunction::Always => true,
        CompareFunction::Never => false,
        CompareFunction::Less => order.is_lt(),
        CompareFunction::LessEqual => order.is_le(),
        CompareFunction::Equal => order.is_eq(),
        CompareFunction::GreaterEqual => order.is_ge(),
        CompareFunction::Greater => order.is_gt(),
        CompareFunction::NotEqual => order.is_ne(),
    }
}

#[test]
fn every_depth_function_works_in_every_depth_format() {
    with_and_without("d24s8", |gpu| {
        let drawn = [DepthFormat::D16, DepthFormat::D24, DepthFormat::D24S8].map(|format| {
            let (target, mut tiles) = (gpu.target(SIDE, SIDE), Tiles::new());
            gpu.set_targets(&[target], Some(gpu.depth_for(target, format)));
            gpu.clear(BLACK);
            gpu.set_depth_stencil(depth_test(CompareFunction::Always));
            gpu.fill_at(WHOLE, BLUE, 0.5);
            for &function in CompareFunction::ALL {
                gpu.set_depth_stencil(depth_test(function));
                for depth in [0.499f32, 0.5, 0.501] {
                    let color = if passes(function as i32, depth.total_cmp(&0.5)) { RED } else { BLUE };
                    gpu.fill_at(tiles.expect(color, format_args!("{format:?}, {function:?} at {depth}")), RED, depth);
                }
            }
            (target, tiles)
        });
        for (target, tiles) in drawn {
            tiles.check(&gpu.resolved(target));
        }
    });
}

#[test]
fn depth_is_written_only_when_both_the_test_and_the_write_are_on() {
    on_gpu(|gpu| {
        let mut tiles = Tiles::new();
        gpu.clear(BLACK);
        for (test, write) in [(1, 1), (1, 0), (0, 0), (0, 1), (1, 1)] {
            let tile =
                tiles.expect(if test & write == 1 { RED } else { GREEN }, format_args!("test {test}, write {write}"));
            call!(
                gpu,
                FNA3D_ApplyDepthStencilState,
                &mut FNA3D_DepthStencilState { depth_buffer_enable: test, depth_buffer_write_enable: write, ..DEPTH }
            );
            gpu.fill_at(tile, RED, 0.25);
        }
        gpu.set_depth_stencil(DEPTH);
        gpu.fill_at(WHOLE, GREEN, 0.5);
        gpu.set_depth_stencil(FNA3D_DepthStencilState { depth_buffer_enable: 0, ..depth_test(CompareFunction::Never) });
        gpu.fill(tiles.expect(BLUE, "a function with the test off"), BLUE);
        tiles.check(&gpu.backbuffer());
    });
}

#[test]
fn tests_pass_where_there_is_no_buffer_for_them() {
    on_gpu(|gpu| {
        let [bare, depth_only, deep] = [(); 3].map(|()| gpu.target(4, 4));
        let no_stencil = stencil_test(CompareFunction::Never, StencilOperation::Keep, 0);
        let nothing = FNA3D_DepthStencilState {
            depth_buffer_enable: 1,
            depth_buffer_function: CompareFunction::Never as i32,
            ..no_stencil
        };
        for (target, format, state) in [
            (bare, None, nothing),
            (depth_only, Some(DepthFormat::D16), no_stencil),
            (deep, Some(DepthFormat::D24), no_stencil),
        ] {
            gpu.set_targets(&[target], format.map(|format| gpu.depth_for(target, format)));
            gpu.clear(BLUE);
            gpu.set_depth_stencil(state);
            gpu.fill(target.area(), RED);
        }
        for target in [bare, depth_only, deep] {
            gpu.resolved(target).assert_all(RED);
        }
    });
}

#[test]
fn the_viewport_maps_depth_into_its_range() {
    on_gpu(|gpu| {
        let mut tiles = Tiles::new();
        gpu.clear_some(CLEAR_ALL, BLUE, 0.5, 0);
        gpu.set_depth_stencil(DEPTH);
        for ([near, far], depth) in
            [([0.0, 0.5], 0.9), ([0.0, 0.6], 0.9), ([0.4, 0.6], 0.4), ([0.45, 0.6], 0.4), ([0.2, 0.2], 1.0)]
        {
            let color = if near + depth * (far - near) < 0.5 { RED } else { BLUE };
            gpu.set_viewport_and_depth(WHOLE, [near, far]);
            gpu.fill_at(tiles.expect(color, format_args!("{depth} in {near} to {far}")), RED, depth);
        }
        tiles.check(&gpu.backbuffer());
    });
}

const REFERENCE: i32 = 0x5A;
/// Below, at and above the reference, both ends of the range, and one that equals it in the low bits only.
const STORED: [u8; 6] = [0x21, REFERENCE as u8, 0x9C, 0, 255, 0x1A];

/// Whether a pixel is drawn, and its stencil value afterwards.
fn stencil_result(state: &FNA3D_DepthStencilState, clockwise: bool, stored: u8, depth_passes: bool) -> (bool, u8) {
    if state.stencil_enable == 0 {
        return (depth_passes, stored);
    }
    let [function, fail, depth_fail, pass] = if clockwise || state.two_sided_stencil_mode == 0 {
        [state.stencil_function, state.stencil_fail, state.stencil_depth_buffer_fail, state.stencil_pass]
    } else {
        [
            state.ccw_stencil_function,
            state.ccw_stencil_fail,
            state.ccw_stencil_depth_buffer_fail,
            state.ccw_stencil_pass,
        ]
    };
    let [reference, read, write] =
        [state.reference_stencil, state.stencil_mask, state.stencil_write_mask].map(|value| value as u8);
    let stencil_passes = passes(function, (reference & read).cmp(&(stored & read)));
    let operation = [fail, [depth_fail, pass][usize::from(depth_passes)]][usize::from(stencil_passes)];
    let value = match StencilOperation::ALL[operation as usize] {
        StencilOperation::Keep => stored,
        StencilOperation::Zero => 0,
        StencilOperation::Replace => reference,
        StencilOperation::Increment => stored.wrapping_add(1),
        StencilOperation::Decrement => stored.wrapping_sub(1),
        StencilOperation::IncrementSaturation => stored.saturating_add(1),
        StencilOperation::DecrementSaturation => stored.saturating_sub(1),
        StencilOperation::Invert => !stored,
    };
    (stencil_passes && depth_passes, value & write | stored & !write)
}

/// Each state differs from the one before in one field.
fn stencil_states() -> Vec<FNA3D_DepthStencilState> {
    let mut state = FNA3D_DepthStencilState {
        depth_buffer_enable: 1,
        two_sided_stencil_mode: 1,
        ..stencil_test(CompareFunction::Always, StencilOperation::Keep, REFERENCE)
    };
    let mut states = Vec::new();
    macro_rules! walk {
        ($($field:ident: $values:expr;)*) => {$(
            for value in $values {
                state.$field = value;
                states.push(state);
            }
        )*};
    }
    // Each walk ends on a value of its own, and the functions on ones that pass for some stored values only.
    let ending_on = |last: i32| (1..=8).map(move |step| (last + step) % 8);
    walk! {
        stencil_pass: ending_on(StencilOperation::Invert as i32);
        stencil_depth_buffer_fail: ending_on(StencilOperation::Increment as i32);
        ccw_stencil_pass: ending_on(StencilOperation::Decrement as i32);
        ccw_stencil_depth_buffer_fail: ending_on(StencilOperation::Zero as i32);
        stencil_function: ending_on(CompareFunction::Equal as i32);
        ccw_stencil_function: ending_on(CompareFunction::Less as i32);
        stencil_fail: ending_on(StencilOperation::Replace as i32);
        ccw_stencil_fail: ending_on(StencilOperation::IncrementSaturation as i32);
        stencil_mask: [0x0F, 0, 0xFF];
        stencil_write_mask: [0x3C, 0, 0xFF];
        reference_stencil: [0x21, 0x100 + REFERENCE];
        two_sided_stencil_mode: [0, 1];
        stencil_enable: [0, 1];
    }
    states
}

#[test]
fn every_stencil_field_works_for_both_windings() {
    on_gpu(|gpu| {
        // A row for each state. Its columns are the stored values, behind and before the quad, for each winding.
        let (states, half) = (stencil_states(), 2 * STORED.len() as i32);
        let column = |x: i32| (x < half, STORED[(x % half / 2) as usize], x % 2 == 0);
        let (width, height) = (2 * half, states.len() as i32);
        gpu.reset(parameters(width, height));
        gpu.clear(CLEAR);
        for x in 0..width {
            let (_, stored, depth_passes) = column(x);
            let store = stencil_test(CompareFunction::Always, StencilOperation::Replace, stored.into());
            gpu.set_depth_stencil(FNA3D_DepthStencilState {
                depth_buffer_enable: 1,
                depth_buffer_write_enable: 1,
                ..store
            });
            gpu.fill_at(rect(x, 0, 1, height), CLEAR, if depth_passes { 0.75 } else { 0.25 });
        }
        for (y, &state) in (0..).zip(&states) {
            gpu.set_depth_stencil(state);
            gpu.draw(quad(rect(0, y, half, 1)).color(RED));
            gpu.draw(quad(rect(half, y, half, 1)).color(RED).clockwise(false));
        }
        gpu.reveal_stencil(rect(0, 0, width, height));

        let picture = gpu.backbuffer();
        for (y, state) in (0..).zip(&states) {
            let expected = Picture::from_fn(width, 1, |x, _| {
                let (clockwise, stored, depth_passes) = column(x);
                let (drawn, stencil) = stencil_result(state, clockwise, stored, depth_passes);
                rgba(255 * u8::from(drawn), stencil, 0, 255 * u8::from(drawn))
            });
            picture.cropped(rect(0, y, width, 1)).assert_near(&expected, EXACT, format_args!("{state:?}"));
        }
    });
}

#[test]
fn the_stencil_reference_is_the_last_one_set_by_either_route() {
    with_and_without("d24s8", |gpu| {
        let mut tiles = Tiles::new();
        let mut expect = |reference: i32| {
            assert_eq!(call!(gpu, FNA3D_GetReferenceStencil), reference);
            gpu.fill(tiles.expect(rgba(0, reference as u8, 0, 0), reference), CLEAR);
        };
        gpu.clear(CLEAR);
        for (by_state, alone) in [(7, 200), (7, 0x133), (9, 9)] {
            gpu.set_depth_stencil(stencil_test(CompareFunction::Always, StencilOperation::Replace, by_state));
            expect(by_state);
            call!(gpu, FNA3D_SetReferenceStencil, alone);
            expect(alone);
        }
        gpu.reveal_stencil(WHOLE);
        tiles.check(&gpu.backbuffer());
    });
}
