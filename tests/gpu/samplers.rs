//! Sampler states and slots.

use crate::harness::*;

fn grey(level: f32) -> Color {
    [level, level, level, 1.0]
}

/// A black texel, then a white one.
fn two_texels(gpu: &Gpu) -> Texture {
    gpu.texture_of(&Picture::filled(2, 1, BLACK).with(rect(1, 0, 1, 1), WHITE))
}

/// 32 texels a side, with [`shade_at`] in each of its five levels.
fn shaded_levels(gpu: &Gpu) -> Texture {
    let texture = gpu.create_texture(TextureKind::Flat, SurfaceFormat::Color, [32, 32, 1], 5, false);
    texture.parts().for_each(|part| gpu.write_color(part, shade_at(part.level as f32)));
    texture
}

fn shade_at(level: f32) -> Color {
    grey(level / 5.0)
}

/// A quad of one pixel that spans this many texels of [`shaded_levels`].
fn footprint(tile: Rect, across: f32, down: f32) -> Quad {
    quad(tile).mapped([0.0, 0.0], [across / 32.0, down / 32.0])
}

#[test]
fn every_filter_chooses_minification_magnification_and_mip_filtering() {
    use TextureFilter::*;
    on_gpu(|gpu| {
        let (pair, levels, mut tiles) = (two_texels(gpu), shaded_levels(gpu), Tiles::of(1, SIDE).within(0.03));
        gpu.clear(RED);
        gpu.use_shader(Shader::Textured);
        for &filter in TextureFilter::ALL {
            let (linear_min, linear_mag, linear_mip) = match filter {
                Linear | Anisotropic => (true, true, true),
                Point => (false, false, false),
                LinearMipPoint => (true, true, false),
                PointMipLinear => (false, false, true),
                MinLinearMagPointMipLinear => (true, false, true),
                MinLinearMagPointMipPoint => (true, false, false),
                MinPointMagLinearMipLinear => (false, true, true),
                MinPointMagLinearMipPoint => (false, true, false),
            };
            let sampler = FNA3D_SamplerState { max_anisotropy: 1, ..sampling(filter, AddressMode::Clamp) };
            gpu.set_texture(0, pair, sampler);
            // Both pixels sample a quarter of the way from the black texel to the white one.
            for (is_linear, reach, what) in [(linear_min, 2.0, "minified"), (linear_mag, 0.1, "magnified")] {
                let tile = tiles.expect(grey(if is_linear { 0.25 } else { 0.0 }), format_args!("{filter:?}, {what}"));
                gpu.draw(quad(tile).mapped([0.375 - reach, 0.5], [0.375 + reach, 0.5]));
            }
            gpu.set_texture(0, levels, sampler);
            let tile =
                tiles.expect(shade_at(if linear_mip { 1.4 } else { 1.0 }), format_args!("{filter:?}, between levels"));
            gpu.draw(footprint(tile, 1.4f32.exp2(), 1.4f32.exp2()));
        }
        tiles.check(&gpu.backbuffer());
    });
}

#[test]
fn only_the_anisotropic_filter_sharpens_a_slanted_footprint() {
    with_and_without("anisotropy", |gpu| {
        let (levels, mut tiles) = (shaded_levels(gpu), Tiles::of(1, SIDE).within(0.07));
        gpu.clear(RED);
        gpu.use_shader(Shader::Textured);
        for (filter, max_anisotropy, level) in [
            (TextureFilter::Linear, 16, 4.0),
            (TextureFilter::Anisotropic, 0, 4.0),
            (TextureFilter::Anisotropic, 1, 4.0),
            (TextureFilter::Anisotropic, 1000, if gpu.has("anisotropy") { 1.0 } else { 4.0 }),
        ] {
            gpu.set_texture(0, levels, FNA3D_SamplerState { max_anisotropy, ..sampling(filter, AddressMode::Wrap) });
            gpu.draw(footprint(
                tiles.expect(shade_at(level), format_args!("{filter:?} up to {max_anisotropy}")),
                16.0,
                2.0,
            ));
        }
        tiles.check(&gpu.backbuffer());
    });
}

/// Some drivers treat every limit above 1 alike, so a picture cannot show this.
#[test]
fn the_anisotropy_limit_reaches_the_driver() {
    on_layered_gpu(|gpu, layer| {
        for max_anisotropy in [2, 4, 16] {
            let sampler =
                FNA3D_SamplerState { max_anisotropy, ..sampling(TextureFilter::Anisotropic, AddressMode::Wrap) };
            gpu.set_texture(0, two_texels(gpu), sampler);
            gpu.draw_with(Shader::Textured, quad(WHOLE));
            gpu.finish();
            assert_eq!(layer.anisotropy(), if gpu.has("anisotropy") { max_anisotropy as f32 } else { 1.0 });
        }
    });
}

#[test]
fn bias_and_max_mip_level_move_the_level() {
    on_gpu(|gpu| {
        let (levels, mut tiles) = (shaded_levels(gpu), Tiles::of(1, SIDE).within(0.03));
        gpu.clear(RED);
        gpu.use_shader(Shader::Textured);
        for (bias, max_mip_level, level) in [
            (0.0, 0, 2.0),
            (1.0, 0, 3.0),
            (-1.5, 0, 0.5),
            (-1.5, 1, 1.0),
            (0.0, 1, 2.0),
            (0.0, 3, 3.0),
            (0.0, 4000, 4.0),
            (1e6, 0, 4.0),
            (-1e6, 0, 0.0),
        ] {
            gpu.set_texture(
                0,
                levels,
                FNA3D_SamplerState { mip_map_level_of_detail_bias: bias, max_mip_level, ..LINEAR },
            );
            gpu.draw(footprint(
                tiles.expect(shade_at(level), format_args!("bias {bias}, from level {max_mip_level}")),
                4.0,
                4.0,
            ));
        }
        tiles.check(&gpu.backbuffer());
    });
}

#[test]
fn every_address_mode_works_on_every_axis() {
    on_gpu(|gpu| {
        let volume = gpu.create_texture(TextureKind::Volume, SurfaceFormat::Color, [4; 3], 1, false);
        gpu.write(volume, &Picture::numbered(4, 16, 0).bytes());
        let mut tiles = Tiles::new();
        gpu.clear(BLACK);
        gpu.use_shader(Shader::VolumeLevel);
        for combination in 0..27 {
            let modes = [1, 3, 9].map(|place| AddressMode::ALL[combination / place % 3]);
            let [address_u, address_v, address_w] = modes.map(|mode| mode as i32);
            gpu.set_texture(0, volume, FNA3D_SamplerState { address_u, address_v, address_w, ..POINT });
            // The texel that wrapping, clamping and mirroring give, in that order.
            for (outside, texels) in [(5.5, [1, 3, 2]), (-1.5, [2, 0, 1])] {
                let [x, y, z] = modes.map(|mode| texels[mode as usize]);
                let tile = tiles.expect(numbered(x + 4 * y + 16 * z), format_args!("{modes:?} at texel {outside}"));
                gpu.draw(quad(tile).at([outside / 4.0, outside / 4.0, outside / 4.0, 0.0]));
            }
        }
        tiles.check(&gpu.backbuffer());
    });
}

/// Shader text that sums the samplers' values into r1, each times its slot's number plus one.
fn weighted_sum(slots: i32, coordinate: &str) -> String {
    let declarations = (0..slots).map(|slot| format!("dcl_2d s{slot}\n def c{slot}, {}, 0, 0, 0\n", slot + 1));
    let sums = (0..slots).map(|slot| format!("texldl r0, {coordinate}, s{slot}\n mad r1, r0.x, c{slot}, r1\n"));
    declarations.chain(["mov r1, c0.y\n".into()]).chain(sums).collect()
}

#[test]
fn all_sixteen_pixel_and_four_vertex_slots_are_separate() {
    on_gpu(|gpu| {
        let (mut pixel_slots, mut vertex_slots) = (0, 0);
        call!(gpu, FNA3D_GetMaxTextureSlots, &mut pixel_slots, &mut vertex_slots);
        assert_eq!((pixel_slots, vertex_slots), (16, 4));
        let inputs = "dcl_position v0\n dcl_texcoord v1\n dcl_position o0\n dcl_texcoord o1\n dcl_texcoord1 o2";
        gpu.use_shaders(
            &format!("vs_3_0\n {inputs}\n {} mov o0, v0\n mov o1, v1\n mov o2, r1", weighted_sum(4, "v1")),
            &format!(
                "ps_3_0\n dcl_texcoord v0\n dcl_texcoord1 v1\n {} mov r1.y, v1.x\n mov oC0, r1",
                weighted_sum(16, "v0")
            ),
        );

        // Past its edge the pair is black when it wraps, and white when it is clamped.
        let (pair, white, wrap) =
            (two_texels(gpu), gpu.solid_texture(WHITE), sampling(TextureFilter::Point, AddressMode::Wrap));
        let set = |slot, texture, sampler| match slot {
            ..16 => gpu.set_texture(slot, texture, sampler),
            _ => gpu.set_vertex_texture(slot - 16, texture, sampler),
        };
        let (target, mut tiles) = (gpu.bind_float_target(SIDE, SIDE), Tiles::new());
        (0..20).for_each(|slot| set(slot, pair, wrap));
        for slot in 0..20 {
            let mut expected = CLEAR;
            expected[slot as usize / 16] = (slot % 16 + 1) as f32;
            for (texture, sampler, what) in [(pair, POINT, "sampler"), (white, wrap, "texture")] {
                set(slot, texture, sampler);
                gpu.draw(
                    quad(tiles.expect(expected, format_args!("the {what} of slot {slot}"))).at([1.25, 0.5, 0.0, 0.0]),
                );
                set(slot, pair, wrap);
            }
        }
        tiles.check(&gpu.resolved(target));
    });
}

#[test]
fn a_null_or_wrong_kind_of_texture_samples_as_opaque_black() {
    on_gpu(|gpu| {
        let textures = TextureKind::ALL.iter().map(|&kind| {
            let texture = gpu.create_texture(kind, SurfaceFormat::Color, [1; 3], 1, false);
            texture.parts().for_each(|part| gpu.write_color(part, GREEN));
            texture
        });
        let (textures, mut tiles) = (Vec::from_iter(textures.chain([Texture::NULL])), Tiles::new());
        gpu.clear(RED);
        gpu.draw_with(Shader::Textured, quad(tiles.expect(BLACK, "a slot that was never set")));
        for texture in textures {
            gpu.set_texture(0, texture, POINT);
            for &kind in TextureKind::ALL {
                let color = if texture.kind == kind && !texture.raw.is_null() { GREEN } else { BLACK };
                let tile = tiles.expect(color, format_args!("{texture:?} as {kind:?}"));
                gpu.draw_with(Shader::level_of(kind), quad(tile).at([0.5, 0.5, 1.0, 0.0]));
            }
        }
        tiles.check(&gpu.backbuffer());
    });
}

/// Drivers allow as few as 4,000 samplers, and a game that animates its bias asks for more.
#[test]
fn thousands_of_different_sampler_states_work() {
    on_layered_gpu(|gpu, layer| {
        let (levels, mut tiles) = (shaded_levels(gpu), Tiles::of(1, 128).within(0.03));
        gpu.reset(parameters(128, SIDE));
        gpu.use_shader(Shader::Textured);
        for index in 0..4500 {
            let (bias, modes) = ((index % 500 - 250) as f32 / 128.0, index / 500);
            let sampler = FNA3D_SamplerState {
                mip_map_level_of_detail_bias: bias,
                address_u: modes % 3,
                address_v: modes / 3,
                ..LINEAR
            };
            gpu.set_texture(0, levels, sampler);
            gpu.draw(footprint(tiles.expect(shade_at(2.0 + bias), format_args!("bias {bias}")), 4.0, 4.0));
            if index % 100 == 0 {
                gpu.swap();
            }
        }
        tiles.check(&gpu.backbuffer());
        assert!(layer.live_objects()["Sampler"] <= 4000);
    });
}
