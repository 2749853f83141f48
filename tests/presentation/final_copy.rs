//! A frame that only copies a target to the backbuffer is presented from the target. The backbuffer still has the picture.

use crate::desktop::*;

const LARGE: [i32; 2] = [256, 160];

/// Gives a target with a new picture, enlarged `scale` times, after a frame that copied it to the backbuffer.
fn present_copy(gpu: &Gpu, batch: SpriteBatch, scale: i32) -> (Target, Picture) {
    let [width, height] = LARGE.map(|side| side / scale);
    let (target, picture) = (gpu.target(width, height), fresh_picture([width, height]));
    let bytes = picture.bytes();
    let picture = Picture::decode(SurfaceFormat::Color, [width, height], &bytes);
    gpu.write(target.texture, &bytes);
    gpu.clear(BLUE);
    batch.fill(target.texture);
    gpu.swap();
    (target, Picture::from_fn(LARGE[0], LARGE[1], |x, y| picture.at(x / scale, y / scale)))
}

#[test]
fn skip_final_copy_saves_a_pass_in_each_frame() {
    for (disabled, expected) in [("skip-present-copy", 0), ("skip-present-copy,skip-final-copy", 6)] {
        ANY.run_in(Process::new().disable(disabled), |desktop| {
            let (gpu, window) = desktop.game_with(LARGE, PresentInterval::Default);
            let batch = SpriteBatch::new(&gpu);
            gpu.present_info(window);
            desktop.layer.reset_calls();
            let pictures = [1, 2, 4, 1, 2, 4].map(|scale| present_copy(&gpu, batch, scale).1);
            desktop.assert_shows(&pictures[5]);
            gpu.present_info(window);
            assert_eq!(["vkCmdDraw*", "vkCmdBlitImage"].map(|calls| desktop.layer.calls(calls)), [expected, 6]);
        });
    }
}

#[test]
fn the_backbuffer_keeps_a_copy_that_was_skipped() {
    ANY.run(|desktop| {
        let (gpu, _) = desktop.game_with(LARGE, PresentInterval::Default);
        let batch = SpriteBatch::new(&gpu);
        let replace = |target, dispose: fn(&Gpu, Target)| {
            dispose(&gpu, target);
            gpu.swap();
            gpu.write_color(gpu.target(LARGE[0], LARGE[1]).texture, RED);
        };
        let sequels: [&dyn Fn(Target); 6] = [
            &|_| {},
            &|_| gpu.swap(),
            &|target| gpu.write_color(target.texture, RED),
            &|target| {
                gpu.set_targets(&[target], None);
                gpu.clear(GREEN);
                gpu.bind_backbuffer();
                gpu.swap();
            },
            &|target| replace(target, Gpu::dispose_target),
            &|target| replace(target, Gpu::destroy_target),
        ];
        for (sequel, scale) in sequels.iter().flat_map(|sequel| [(sequel, 1), (sequel, 2)]) {
            let (target, picture) = present_copy(&gpu, batch, scale);
            sequel(target);
            gpu.fill(rect(3, 3, 5, 5), YELLOW);
            gpu.swap();
            let expected = picture.with(rect(3, 3, 5, 5), YELLOW);
            gpu.backbuffer().assert_is(&expected);
            desktop.assert_shows(&expected);
        }
    });
}

#[test]
fn a_skipped_copy_does_not_reach_a_backbuffer_that_was_made_again() {
    ANY.run(|desktop| {
        let (gpu, window) = desktop.game_with(LARGE, PresentInterval::Default);
        present_copy(&gpu, SpriteBatch::new(&gpu), 1);
        gpu.reset(window_parameters(window, [64, 32]));
        gpu.swap();
        gpu.backbuffer().assert_all(CLEAR);
    });
}
