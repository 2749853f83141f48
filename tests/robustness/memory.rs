//! A discrete card whose video memory is nearly all taken.

use crate::harness::*;
use crate::scene::draw_scene;

const MIB: u64 = 1 << 20;

fn cramped(video_bytes: u64, test: impl FnOnce(&Gpu, &Layer)) {
    isolated(|| {
        let layer = install_layer();
        layer.pose_as_discrete();
        layer.limit_video_memory(video_bytes);
        test(&Gpu::new(), &layer);
    });
}

/// A target of one MiB, cleared to its own colour.
fn numbered_target(gpu: &Gpu, number: usize) -> Option<Texture> {
    let target = Some(gpu.target(512, 512)).filter(|target| !target.texture.raw.is_null())?;
    gpu.set_targets(&[target], None);
    gpu.clear(numbered(number));
    gpu.bind_backbuffer();
    Some(target.texture)
}

fn assert_each_has_its_colour(gpu: &Gpu, textures: &[Texture]) {
    let mut tiles = Tiles::new();
    for (number, &texture) in textures.iter().enumerate() {
        gpu.show(tiles.expect(numbered(number), number), texture);
    }
    tiles.check(&gpu.backbuffer());
}

#[test]
fn what_does_not_fit_in_video_memory_goes_to_the_hosts() {
    for budget in [20 * MIB, 0] {
        cramped(budget, |gpu, layer| {
            let textures = Vec::from_iter((0..40).map(|number| numbered_target(gpu, number).unwrap()));
            assert_each_has_its_colour(gpu, &textures);
            assert!(draw_scene(gpu));
            assert_eq!(log::allow_warnings("video memory is full"), 1);
            let (allocated, counters) = (layer.allocated(), gpu.counters());
            assert!(allocated.video >= budget / 2 && allocated.host >= 20 * MIB, "{allocated:?}");
            assert!(counters.device_memory <= budget && counters.host_memory >= 20 * MIB, "{counters:?}");
        });
    }
}

#[test]
fn running_out_of_both_is_an_error_and_the_game_can_free_some_and_go_on() {
    cramped(20 * MIB, |gpu, layer| {
        assert!(draw_scene(gpu));
        layer.limit_host_memory(24 * MIB);
        let mut textures = Vec::from_iter((0..100).map_while(|number| numbered_target(gpu, number)));
        let errors = log::take_errors();
        assert!(errors.len() == 1 && errors[0].contains("FNA3D_CreateTexture2D: out of memory"), "{errors:?}");
        assert!((30..44).contains(&textures.len()), "{} targets fit", textures.len());
        log::expect_warning("video memory is full");

        // As between two levels: no frame ends between the disposals and the next load.
        textures.drain(textures.len() - 8..).for_each(|texture| gpu.dispose_texture(texture));
        for _ in 0..4 {
            textures.push(numbered_target(gpu, textures.len()).expect("the disposed targets have made room"));
        }
        assert_each_has_its_colour(gpu, &textures);
    });
}
