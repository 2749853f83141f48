//! A knot over a lake at dusk. All above the horizon is drawn into a render target, which the lake then mirrors.

use std::f32::consts::TAU;

use FNA3D::abi::FNA3D_RasterizerState;
use FNA3D::trace::{Call, IndexBuffer, IndexedRange, Query, Renderbuffer, Target, Texture, VertexBuffer};
use FNA3D::xna::{AddressMode, DepthFormat, SetDataOptions};
use anyhow::Result;
use glam::{Mat4, Vec2, Vec3, Vec4, vec2, vec3, vec4};

use super::art::{self, KnotVertex, noise};
use super::gpu::{self, Depth, Effect};
use super::sprites::Sprites;
use crate::player::Player;

pub const SIZE: [i32; 2] = [1280, 720];
const SKY_SIZE: [i32; 2] = [1280, 512];
const SKY: Vec2 = vec2(SKY_SIZE[0] as f32, SKY_SIZE[1] as f32);
const SAMPLES: i32 = 4;
/// In pixels, and as far away as can be.
const SUN: Vec3 = vec3(812.0, 386.0, 1.0);
const SUN_RADIUS: f32 = 62.0;
const EYE: Vec3 = vec3(0.0, 0.0, 6.6);
const WHOLE: [Vec2; 2] = [Vec2::ZERO, Vec2::ONE];
/// The middle of the disc is plain white.
const PLAIN: [Vec2; 2] = [Vec2::splat(0.5); 2];

pub struct Scene {
    sprites: Sprites,
    knot_effect: Effect,
    lake_effect: Effect,
    glow: Texture,
    disc: Texture,
    font: Texture,
    ripples: Texture,
    sky: Texture,
    sky_samples: Renderbuffer,
    sky_depth: Renderbuffer,
    knot: (VertexBuffer, IndexBuffer, IndexedRange),
    /// They count the sun's samples with the depth test and without it.
    queries: [Query; 2],
    querying: bool,
    sun_in_view: f32,
}

impl Scene {
    pub fn new(player: &mut Player) -> Result<Self> {
        let ([width, height], multi_sample_count) = (SKY_SIZE, SAMPLES);
        let sky =
            player.create(Call::CreateTexture2D { format: 0, width, height, level_count: 1, is_render_target: 1 })?;
        let samples = Call::GenColorRenderbuffer { width, height, format: 0, multi_sample_count, texture: Some(sky) };
        let depth =
            Call::GenDepthStencilRenderbuffer { width, height, format: DepthFormat::D24 as i32, multi_sample_count };
        gpu::set_blending(player)?;
        player.call(Call::ApplyRasterizerState {
            state: FNA3D_RasterizerState { multi_sample_anti_alias: 1, ..<_>::default() },
        })?;
        Ok(Self {
            sprites: Sprites::new(player)?,
            knot_effect: Effect::compile(player, include_str!("../../../shaders/knot.fx"))?,
            lake_effect: Effect::compile(player, include_str!("../../../shaders/lake.fx"))?,
            glow: gpu::texture(player, &art::glow())?,
            disc: gpu::texture(player, &art::disc())?,
            font: gpu::texture(player, &art::font())?,
            ripples: gpu::texture(player, &art::ripples())?,
            sky,
            sky_samples: player.create(samples)?,
            sky_depth: player.create(depth)?,
            knot: upload_knot(player)?,
            queries: [player.create(Call::CreateQuery {})?, player.create(Call::CreateQuery {})?],
            querying: false,
            sun_in_view: 0.0,
        })
    }

    pub fn query_report(&self) -> String {
        format!("The occlusion query sees {:.0}% of the sun", self.sun_in_view * 100.0)
    }

    pub fn draw(&mut self, player: &mut Player, time: f32) -> Result<()> {
        if self.querying
            && let [Some(seen), Some(all)] = self.queries.map(|query| player.poll(query))
        {
            (self.sun_in_view, self.querying) = (seen as f32 / all.max(1) as f32, false);
        }

        let target = Target {
            kind: 0,
            width_or_size: SKY_SIZE[0],
            height_or_face: SKY_SIZE[1],
            level_count: 1,
            multi_sample_count: SAMPLES,
            texture: Some(self.sky),
            color_buffer: Some(self.sky_samples),
        };
        let (depth_buffer, depth_format) = (Some(self.sky_depth), DepthFormat::D24 as i32);
        player.call(Call::SetRenderTargets { targets: vec![target], depth_buffer, depth_format, preserve: 0 })?;
        gpu::set_viewport(player, SKY_SIZE)?;
        player.call(Call::Clear { options: 3, color: <_>::default(), depth: 1.0, stencil: 0 })?;
        let camera =
            Mat4::perspective_rh(0.62, SKY.x / SKY.y, 1.0, 20.0) * Mat4::from_translation(vec3(0.0, 0.12, 0.0) - EYE);
        self.draw_landscape(player, time)?;
        self.draw_knot(player, camera, time)?;
        self.sprites.begin(player, SKY_SIZE)?;
        self.query_sun(player)?;
        self.draw_sparks(player, camera, time)?;

        player.call(Call::SetRenderTargets {
            targets: Vec::new(),
            depth_buffer: None,
            depth_format: 0,
            preserve: 0,
        })?;
        player.call(Call::ResolveTarget { target })?;
        gpu::set_viewport(player, SIZE)?;
        player.call(Call::Clear { options: 1, color: <_>::default(), depth: 1.0, stencil: 0 })?;
        self.draw_sky_and_lake(player, time)?;
        self.draw_glare_and_text(player)
    }

    fn draw_landscape(&mut self, player: &mut Player, time: f32) -> Result<()> {
        gpu::set_depth(player, Depth::Ignore)?;
        let sprites = &mut self.sprites;
        sprites.begin(player, SKY_SIZE)?;
        // A Bézier curve through the colours of dusk, from the zenith down.
        let dusk = |down: f32| {
            let mut colors =
                [vec3(0.02, 0.03, 0.12), vec3(0.05, 0.07, 0.3), vec3(0.55, 0.12, 0.48), vec3(1.1, 0.55, 0.3)];
            for index in [0, 1, 2, 0, 1, 0] {
                colors[index] = colors[index].lerp(colors[index + 1], down);
            }
            colors[0].extend(1.0)
        };
        for band in 0..32 {
            let [top, bottom] = [band, band + 1].map(|edge| edge as f32 / 32.0);
            sprites.rectangle([SKY * vec2(0.0, top), SKY * vec2(1.0, bottom)], 0.0, PLAIN, [dusk(top), dusk(bottom)]);
        }
        sprites.flush(player, self.disc)?;

        for star in 0..400 {
            let place = vec2(noise(star, 0), noise(star, 1) * 0.7);
            let light = (1.0 - place.y / 0.7) * (0.8 + 0.4 * (time * 2.0 + noise(star, 2) * TAU).sin());
            sprites.spot(
                (place * SKY).extend(0.0),
                Vec2::splat(2.5 + 6.0 * noise(star, 3).powi(6)),
                vec4(0.9, 0.9, 1.0, 0.0) * light,
            );
        }
        sprites.spot(SUN, vec2(760.0, 420.0), vec4(0.85, 0.42, 0.14, 0.0));
        sprites.flush(player, self.glow)?;

        sprites.spot(SUN, Vec2::splat(SUN_RADIUS), vec4(1.0, 0.95, 0.78, 1.0));
        let ranges = [(170.0, vec3(0.45, 0.2, 0.42)), (115.0, vec3(0.25, 0.12, 0.33)), (62.0, vec3(0.1, 0.06, 0.2))];
        for (range, (tallest, color)) in (0..).zip(ranges) {
            let ridge = |column: i32| {
                let x = column as f32 / 160.0;
                let crags = (0..5).map(|octave| {
                    let rate = 2.1f32.powi(octave as i32);
                    (1.0 - (x * 7.0 * rate + noise(range, octave) * TAU).sin().abs()) / rate
                });
                let valley = 0.2 + (2.2 * (x - SUN.x / SKY.x)).powi(2).min(1.0);
                vec3(x * SKY.x, SKY.y - tallest * valley * (0.3 + 0.5 * crags.sum::<f32>()), 0.0)
            };
            for [left, right] in (0..160).map(|column| [ridge(column), ridge(column + 1)]) {
                sprites.quad([left, right, left.with_y(SKY.y), right.with_y(SKY.y)], PLAIN, [color.extend(1.0); 2]);
            }
        }
        sprites.flush(player, self.disc)
    }

    fn draw_knot(&mut self, player: &mut Player, camera: Mat4, time: f32) -> Result<()> {
        let world = Mat4::from_rotation_y((time * 0.35).sin() * 0.7)
            * Mat4::from_rotation_x(-0.3)
            * Mat4::from_rotation_z(time * 0.4);
        self.knot_effect.set_matrix(player, "World", world)?;
        self.knot_effect.set_matrix(player, "ViewProjection", camera)?;
        self.knot_effect.set(player, "Eye", &EYE.to_array())?;
        self.knot_effect.apply(player)?;
        let (vertices, indices, range) = self.knot;
        gpu::set_depth(player, Depth::Write)?;
        gpu::bind_vertices::<KnotVertex>(player, vertices)?;
        player.call(Call::DrawIndexedPrimitives { range, indices, index_element_size: 0 })
    }

    /// Never waits: the next queries start once these have their answers.
    fn query_sun(&mut self, player: &mut Player) -> Result<()> {
        if std::mem::replace(&mut self.querying, true) {
            return Ok(());
        }
        for (query, depth) in self.queries.into_iter().zip([Depth::Test, Depth::Ignore]) {
            gpu::set_depth(player, depth)?;
            player.call(Call::QueryBegin { query })?;
            for slice in 0..32 {
                let [from, to] = [slice, slice + 1]
                    .map(|edge| SUN + Vec2::from_angle(edge as f32 / 32.0 * TAU).extend(0.0) * SUN_RADIUS);
                self.sprites.quad([SUN, SUN, from, to], PLAIN, [Vec4::ZERO; 2]);
            }
            self.sprites.flush(player, self.disc)?;
            player.call(Call::QueryEnd { query })?;
        }
        Ok(())
    }

    fn draw_sparks(&mut self, player: &mut Player, camera: Mat4, time: f32) -> Result<()> {
        let ring = camera * Mat4::from_rotation_z(0.22) * Mat4::from_rotation_x(0.24);
        for spark in 0..1200 {
            let radius = 2.2 + 1.2 * noise(spark, 4) * noise(spark, 5);
            let around = Vec2::from_angle(noise(spark, 6) * TAU + time * 2.0 / (radius * radius)) * radius;
            let place = ring.project_point3(vec3(around.x, (noise(spark, 7) - 0.5) * 0.12, around.y));
            let pixel = (place.truncate() * vec2(0.5, -0.5) + 0.5) * SKY;
            let size = (3.5 + 12.0 * noise(spark, 8).powi(8)) * EYE.z / (EYE.z - around.y);
            let color = vec4(1.0, 0.75, 0.35, 0.0).lerp(vec4(0.3, 0.8, 1.0, 0.0), noise(spark, 9).round());
            self.sprites.spot(pixel.extend(place.z), Vec2::splat(size), color);
        }
        gpu::set_depth(player, Depth::Test)?;
        self.sprites.flush(player, self.glow)
    }

    fn draw_sky_and_lake(&mut self, player: &mut Player, time: f32) -> Result<()> {
        gpu::set_depth(player, Depth::Ignore)?;
        self.sprites.begin(player, SIZE)?;
        self.sprites.rectangle([Vec2::ZERO, SKY], 0.0, WHOLE, [Vec4::ONE; 2]);
        self.sprites.flush(player, self.sky)?;

        self.lake_effect.set(player, "Time", &[time])?;
        self.lake_effect.apply(player)?;
        gpu::sample(player, 1, self.ripples, AddressMode::Wrap)?;
        self.sprites.rectangle([SKY.with_x(0.0), SKY.with_y(SIZE[1] as f32)], 0.0, WHOLE, [Vec4::ONE; 2]);
        self.sprites.flush(player, self.sky)
    }

    fn draw_glare_and_text(&mut self, player: &mut Player) -> Result<()> {
        let (report, sprites) = (self.query_report(), &mut self.sprites);
        sprites.begin(player, SIZE)?;
        for (radius, color) in
            [(vec2(260.0, 260.0), vec4(1.0, 0.7, 0.4, 0.0)), (vec2(700.0, 14.0), vec4(1.0, 0.8, 0.6, 0.0))]
        {
            sprites.spot(SUN, radius, color * self.sun_in_view);
        }
        sprites.flush(player, self.glow)?;

        sprites.text(vec2(48.0, 44.0), 48.0, "fnavk", Vec4::ONE);
        sprites.text(vec2(48.0, 104.0), 16.0, "FNA3D on Vulkan", vec4(0.7, 0.72, 0.9, 1.0));
        sprites.text(vec2(48.0, 672.0), 16.0, &report, vec4(0.7, 0.72, 0.9, 1.0));
        sprites.flush(player, self.font)
    }
}

fn upload_knot(player: &mut Player) -> Result<(VertexBuffer, IndexBuffer, IndexedRange)> {
    let (vertices, indices) = art::knot();
    let size_in_bytes = size_of_val(&vertices[..]) as i32;
    let vertex_buffer = player.create(Call::GenVertexBuffer { dynamic: 0, usage: 1, size_in_bytes })?;
    gpu::write_vertices(player, vertex_buffer, &vertices, SetDataOptions::None)?;

    let data: &[u8] = bytemuck::cast_slice(&indices);
    let data_length = data.len() as i32;
    let buffer = player.create(Call::GenIndexBuffer { dynamic: 0, usage: 1, size_in_bytes: data_length })?;
    player.call(Call::SetIndexBufferData { buffer, offset_in_bytes: 0, data_length, options: 0, data })?;
    let range = IndexedRange {
        num_vertices: vertices.len() as i32,
        primitive_count: indices.len() as i32 / 3,
        ..<_>::default()
    };
    Ok((vertex_buffer, buffer, range))
}
