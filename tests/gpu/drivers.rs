//! Other machines' drivers and memory, as the test layer poses them.

use fnavk_test_layer::Profile;
use vk::{DriverId, MemoryPropertyFlags as Flags};

use crate::harness::*;

const MIB: u64 = 1 << 20;

fn on_driver(id: DriverId, version: u32, test: impl FnOnce(&Gpu, &Layer, &str)) {
    Process::new().without_env("FNAVK_DISABLE").run(|| {
        let layer = install_layer();
        layer.set_profile(Profile { driver: Some(id), driver_version: Some(version), ..Profile::default() });
        let mut description = [0; 4096];
        // SAFETY: the buffer has this capacity.
        unsafe { FNAVK_DescribeDevices(description.as_mut_ptr(), description.len()) };
        let gpu = Gpu::new();
        gpu.fill(WHOLE, RED);
        gpu.backbuffer().assert_all(RED);
        test(&gpu, &layer, &text_of(&description));
    });
}

#[test]
fn workarounds_go_by_the_drivers_id_and_version_and_are_described() {
    let mesa = |major, minor| vk::make_api_version(0, major, minor, 0);
    for (id, version, has_dynamic_state, has_dynamic_blending, workarounds) in [
        (DriverId::NVIDIA_PROPRIETARY, 0, true, true, 0),
        (DriverId::AMD_PROPRIETARY, 0, true, false, 1),
        (DriverId::MESA_RADV, mesa(21, 2), true, false, 1),
        (DriverId::MESA_RADV, mesa(21, 1), false, false, 2),
    ] {
        on_driver(id, version, |gpu, layer, description| {
            assert_eq!(layer.calls("vkCmdSetCullModeEXT") > 0, has_dynamic_state);
            assert_eq!(gpu.has("dynamic-state3"), has_dynamic_blending);
            assert!(has_dynamic_blending || layer.calls("vkCmdSetColorBlend*") == 0);
            assert_eq!(description.matches("workaround: ").count(), workarounds, "{description}");
        });
    }
}

#[test]
fn only_moltenvks_shaders_declare_that_they_need_infinities() {
    // `OpExecutionMode` with `SignedZeroInfNanPreserve` for 32 bits.
    let is_declaration = |words: &[u32]| matches!(words, [0x0004_0010, _, 4461, 32]);
    for (id, is_declared) in [(DriverId::MOLTENVK, true), (DriverId::NVIDIA_PROPRIETARY, false)] {
        on_driver(id, 0, |_, layer, _| assert_eq!(layer.last_shader().windows(4).any(is_declaration), is_declared));
    }
}

fn with_memory(types: &[Flags], prepare: fn(&Layer), test: impl FnOnce(&Gpu, &Layer)) {
    isolated(|| {
        let layer = install_layer();
        layer.pose_with_memory(types.to_vec().leak());
        prepare(&layer);
        test(&Gpu::new(), &layer);
    });
}

fn mapped() -> Flags {
    Flags::HOST_VISIBLE | Flags::HOST_COHERENT
}

/// A frame that disposes of 4 MiB takes more than one submission only while memory counts as scarce.
fn submissions_of_a_frame_with_disposals(gpu: &Gpu) -> u64 {
    gpu.finish();
    let before = gpu.counters().submissions;
    for _ in 0..4 {
        gpu.dispose_texture(gpu.texture(512, 512));
        gpu.fill(WHOLE, GREEN);
    }
    gpu.finish();
    gpu.counters().submissions - before
}

#[test]
fn a_full_bar_is_not_scarcity() {
    with_memory(&[Flags::DEVICE_LOCAL, Flags::DEVICE_LOCAL | mapped(), mapped()], Layer::fill_bar, |gpu, _| {
        gpu.fill(WHOLE, RED);
        assert_eq!(submissions_of_a_frame_with_disposals(gpu), 1);
        gpu.backbuffer().assert_all(GREEN);
    });
}

#[test]
fn scarcity_ends_when_memory_has_not_been_full_for_a_while() {
    with_memory(
        &[Flags::DEVICE_LOCAL, mapped()],
        |layer| layer.limit_video_memory(20 * MIB),
        |gpu, layer| {
            gpu.texture(4096, 2048);
            log::expect_warning("video memory is full");
            layer.limit_video_memory(u64::MAX);
            assert!(submissions_of_a_frame_with_disposals(gpu) > 1);
            (0..300).for_each(|_| gpu.swap());
            assert_eq!(submissions_of_a_frame_with_disposals(gpu), 1);
        },
    );
}

#[test]
fn write_combined_memory_is_never_read() {
    let (local, cached) = (Flags::DEVICE_LOCAL, Flags::HOST_VISIBLE | Flags::HOST_CACHED);
    for (second_type, is_coherent) in [(local | cached | mapped(), true), (local | cached, false)] {
        with_memory(
            &[local | mapped(), second_type],
            |_| {},
            |gpu, layer| {
                let quad = |x, color| gpu.triangles(quad(rect(x, 0, 1, 1)).color(color));
                let buffer = gpu.vertex_buffer(true, 2 * size_of::<[Vertex; 6]>());
                gpu.fill(WHOLE, BLACK);
                gpu.write_buffer(buffer, 0, &[quad(0, RED), quad(1, RED)], SetDataOptions::None);
                gpu.draw_stored(buffer, 0, 1);
                // The rest of the buffer is carried over by the CPU only if it is quick to read.
                gpu.write_buffer(buffer, 0, &quad(2, RED), SetDataOptions::None);
                gpu.draw_stored(buffer, 0, 2);
                gpu.backbuffer().assert_only(rect(0, 0, 3, 1), RED, BLACK);
                assert_eq!(layer.calls("vkCmdCopyBuffer") == 0, is_coherent);
                assert_eq!(layer.calls("vkInvalidateMappedMemoryRanges"), u64::from(!is_coherent));
            },
        );
    }
}

/// All of lavapipe's memory can be mapped, as all of an integrated GPU's can.
#[test]
#[cfg(target_pointer_width = "32")]
fn textures_take_none_of_a_32_bit_address_space() {
    on_layered_gpu(|gpu, layer| {
        let texels = vec![0x80; 4 * MIB as usize];
        let mut most_mapped = 0;
        for _ in 0..80 {
            gpu.write(gpu.texture(1024, 1024), &texels);
            most_mapped = layer.mapped_bytes().max(most_mapped);
        }
        gpu.finish();
        assert!(layer.allocated().total() >= 320 * MIB && most_mapped <= 192 * MIB, "{most_mapped} bytes were mapped");
    });
}
