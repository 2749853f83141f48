//! Loader threads and a finalizer thread against a drawing thread, with no lock of the game's.

use std::sync::atomic::{AtomicBool, Ordering::SeqCst};
use std::sync::mpsc::{channel, sync_channel};
use std::thread;
use std::time::Duration;

use crate::harness::*;
use crate::scaled;

const LOADERS: usize = 4;

/// Each gives the colour of its number when it is drawn.
enum Asset {
    Texture(Texture),
    Vertices(Buffer),
    Effect(Effect),
}

fn tinting_code() -> Vec<u8> {
    fnavk_asm::effect(&one_pass("float4 Tint;", PASS_THROUGH, "ps_3_0\n bind c0, Tint\n mov oC0, c0")).unwrap()
}

/// The pixel where an asset is drawn.
fn place(number: usize) -> Rect {
    let index = (number % (SIDE * SIDE) as usize) as i32;
    rect(index % SIDE, index / SIDE, 1, 1)
}

/// Makes an asset and fills it. With `check`, it also reads it back.
fn load(gpu: &Gpu, code: &[u8], number: usize, check: bool) -> Asset {
    let color = numbered(number);
    match number % 3 {
        0 => {
            let texture = gpu.texture(1 + number as i32 % 16, 4);
            gpu.write_color(texture, color);
            if check {
                gpu.picture(texture).assert_all(color);
            }
            Asset::Texture(texture)
        }
        1 => {
            let vertices = gpu.triangles(quad(place(number)).color(color));
            let buffer = gpu.vertex_buffer(number.is_multiple_of(2), QUAD_BYTES);
            gpu.write_buffer(buffer, 0, &vertices, SetDataOptions::None);
            if check {
                assert_eq!(gpu.read_buffer(buffer, 0, QUAD_BYTES), bytemuck::cast_slice::<_, u8>(&vertices));
            }
            Asset::Vertices(buffer)
        }
        _ => {
            let source = gpu.load_effect(code);
            source.set("Tint", &color);
            let clone = gpu.clone_effect(source);
            gpu.dispose_effect(source);
            Asset::Effect(clone)
        }
    }
}

fn draw(gpu: &Gpu, number: usize, asset: &Asset) {
    match *asset {
        Asset::Texture(texture) => gpu.show(place(number), texture),
        Asset::Vertices(buffer) => {
            gpu.use_shader(Shader::Colored);
            gpu.draw_stored(buffer, 0, 1);
        }
        Asset::Effect(effect) => {
            gpu.apply(effect);
            gpu.draw(quad(place(number)));
        }
    }
}

fn dispose(gpu: &Gpu, asset: Asset) {
    match asset {
        Asset::Texture(texture) => gpu.dispose_texture(texture),
        Asset::Vertices(buffer) => gpu.dispose_buffer(buffer),
        Asset::Effect(effect) => gpu.dispose_effect(effect),
    }
}

#[test]
fn every_asset_is_drawn_as_itself_while_others_are_loaded_and_disposed() {
    // An asset takes at least four operations: it is made, filled, drawn and disposed.
    scaled(8_000, 100_000, |operations| {
        let (gpu, code, assets) = (&Gpu::new(), &tinting_code(), operations / 4);
        let ((loaded, to_draw), (drawn, to_dispose)) = (sync_channel(64), channel());
        thread::scope(move |scope| {
            for loader in 0..LOADERS {
                let (loaded, numbers) = (loaded.clone(), (loader..assets).step_by(LOADERS));
                scope.spawn(move || {
                    numbers.for_each(|number| loaded.send((number, load(gpu, code, number, number % 7 == 0))).unwrap())
                });
            }
            drop(loaded);
            scope.spawn(move || to_dispose.into_iter().for_each(|asset| dispose(gpu, asset)));

            let (mut expected, mut count) = (Picture::filled(SIDE, SIDE, BLACK), 0);
            gpu.clear(BLACK);
            for (number, asset) in to_draw {
                draw(gpu, number, &asset);
                drawn.send(asset).unwrap();
                expected.set(place(number).x, place(number).y, numbered(number));
                count += 1;
                if count % 20 == 0 {
                    gpu.swap();
                }
                if count % 250 == 0 {
                    gpu.backbuffer().assert_is(&expected);
                }
            }
            assert_eq!(count, assets);
        });
    });
}

#[test]
fn loaders_finish_though_the_game_never_presents() {
    on_gpu(|gpu| {
        let code = &tinting_code();
        thread::scope(|scope| {
            for loader in 0..LOADERS {
                scope.spawn(move || (0..9).for_each(|number| dispose(gpu, load(gpu, code, 9 * loader + number, true))));
            }
        });
        assert_eq!(gpu.counters().frames, 0);
    });
}

#[test]
fn loaders_do_not_wait_for_a_game_that_is_stuck_in_a_swap() {
    on_layered_gpu(|gpu, layer| {
        let (code, has_swapped) = (tinting_code(), AtomicBool::new(false));
        layer.hold();
        thread::scope(|scope| {
            scope.spawn(|| {
                (0..3).for_each(|_| gpu.swap());
                has_swapped.store(true, SeqCst);
            });
            while gpu.counters().frames <= gpu.capabilities().frames_in_flight.into() {
                thread::sleep(Duration::from_millis(1));
            }
            (0..60).for_each(|number| dispose(gpu, load(gpu, &code, number, false)));
            let was_stuck = !has_swapped.load(SeqCst);
            layer.release();
            assert!(was_stuck);
        });
    });
}

#[test]
fn a_device_can_be_destroyed_under_its_loaders() {
    isolated(|| {
        let gpu = &std::mem::ManuallyDrop::new(Gpu::new());
        thread::scope(|scope| {
            for _ in 0..LOADERS {
                scope.spawn(move || {
                    while let texture = gpu.solid_texture(RED)
                        && !texture.raw.is_null()
                    {
                        gpu.read(texture);
                    }
                });
            }
            while gpu.counters().submissions < 20 {
                thread::sleep(Duration::from_millis(1));
            }
            call!(gpu, FNA3D_DestroyDevice);
        });
        log::expect_warning("device has been disposed");
    });
}
