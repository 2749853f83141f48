//! Reads depth, stencil and single samples with ordinary draws.
//!
//! Copying them would need usage flags on every such image, and some drivers then compress the image less. So depth is
//! found by bisection with the depth test, stencil bit by bit with the stencil test, and a sample by resolving a copy
//! in which the other samples are zero.

use std::mem::swap;
use std::sync::Arc;

use super::Plane;
use super::keep::fetch;
use crate::device::geometry::Geometry;
use crate::device::programs::Programs;
use crate::device::state::State;
use crate::device::targets::Renderbuffer;
use crate::device::{BufferKind, Device, DeviceShader, DrawCall, Handle, StreamBinding, TargetBinding};
use crate::fault::{Fault, Result};
use crate::recorder::{Aspects, Clear, StridedRange, Transfer};
use crate::shader::Shader;
use crate::xna::*;

const VERTEX: &str = "vs_2_0\n def c0, 0.5, -0.5, 0.5, 0.5\n dcl_position v0\n mov oPos, v0\n mad oT0, v0, c0, c0.z";
/// Writes `c0`.
const FILL: &str = "ps_2_0\n mov oC0, c0";
/// Writes the first texture plus `c0`, and takes the sum for its depth too.
const ADD: &str =
    "ps_2_0\n dcl t0.xy\n dcl_2d s0\n texld r0, t0, s0\n add_sat r0, r0, c0\n mov oC0, r0\n mov oDepth, r0.x";
/// Writes the first texture, plus `c0.x` where the second has any green.
const ADD_WHERE: &str = "ps_2_0\n def c1, 0, 0, 0, 0\n dcl t0.xy\n dcl_2d s0\n dcl_2d s1\n texld r0, t0, s0\n \
                         texld r1, t0, s1\n cmp r1, -r1.y, c1, c0.x\n add r0, r0, r1\n mov oC0, r0";
/// Enough halvings to find any depth from 1/256 on exactly, even in a floating-point buffer.
const DEPTH_STEPS: i32 = 32;
/// With more samples, the remainder that is resolved could overflow a byte.
const MOST_EXACT_SAMPLES: u32 = 8;

/// Stands in for the game's shaders and streams while a surface is read.
#[derive(Default)]
pub(super) struct Probe {
    programs: Programs,
    geometry: Geometry,
    is_bound: bool,
}

/// Draws with the probe, on scratch targets that are disposed afterwards.
struct Session<'a> {
    device: &'a mut Device,
    shape: TextureShape,
    textures: Vec<Handle>,
    renderbuffers: Vec<Handle>,
}

impl Device {
    /// Sets all that the game has bound aside for `work`, and brings it back.
    fn probe<T>(&mut self, shape: TextureShape, work: impl FnOnce(&mut Session) -> Result<T>) -> Result<T> {
        let (targets, query, totals) = (*self.recorder.targets(), self.recorder.open_query(), self.totals);
        self.note_counted_draws();
        self.recorder.end_query();
        let mut probe = self.snapshots.probe.take().unwrap_or_default();
        let (mut state, mut bound) = (State::new([shape.size[0], shape.size[1]]), Default::default());
        let mut exchange = |device: &mut Self, probe: &mut Probe| {
            swap(&mut device.state, &mut state);
            swap(&mut device.targets, &mut bound);
            swap(&mut device.programs, &mut probe.programs);
            swap(&mut device.geometry, &mut probe.geometry);
            device.state.forget_recorded();
            device.programs.forget_recorded();
            device.geometry.forget_recorded();
        };
        exchange(self, &mut probe);
        let mut session = Session { device: self, shape, textures: Vec::new(), renderbuffers: Vec::new() };
        let ready = if probe.is_bound { Ok(()) } else { session.bind_triangle() };
        probe.is_bound = ready.is_ok();
        let outcome = ready.and_then(|()| work(&mut session));
        let Session { textures, renderbuffers, .. } = session;
        self.unbind_targets();
        // These fail only for a handle that is not live.
        textures.into_iter().for_each(|texture| _ = self.dispose_texture(texture));
        renderbuffers.into_iter().for_each(|buffer| _ = self.dispose_renderbuffer(buffer));
        exchange(self, &mut probe);
        self.recorder.set_targets(targets);
        query.into_iter().for_each(|run| self.recorder.begin_query(run));
        (self.totals, self.snapshots.probe) = (totals, Some(probe));
        outcome
    }

    pub(super) fn read_depth(&mut self, buffer: Renderbuffer) -> Result<Vec<Plane>> {
        let steps = Vec::from_iter((0..DEPTH_STEPS).map(|step| 0.5f32.powi(step)));
        let test = |device: &mut Device, _| {
            let depth = DepthState { test: true, write: false, function: CompareFunction::LessEqual };
            device.set_depth_stencil(depth, StencilState::default());
        };
        self.search(buffer, &steps, test, |depth, texels| texels.extend(depth.min(1.0).to_le_bytes()))
    }

    pub(super) fn read_stencil(&mut self, buffer: Renderbuffer) -> Result<Vec<Plane>> {
        let steps = Vec::from_iter((0..u8::BITS).map(|bit| f32::from(1u8 << bit)));
        let test = |device: &mut Device, bit: f32| {
            let face = StencilFace { function: CompareFunction::Equal, ..StencilFace::default() };
            let stencil = StencilState {
                test: true,
                clockwise: face,
                counter_clockwise: face,
                read_mask: bit as u8,
                write_mask: 0,
            };
            device.set_depth_stencil(DepthState::default(), stencil);
            device.set_stencil_reference(u8::MAX.into());
        };
        self.search(buffer, &steps, test, |value, texels| texels.push(value as u8))
    }

    /// For each sample, adds up the steps at which a test passes. A draw's depth is the sum so far plus the step.
    fn search(
        &mut self,
        buffer: Renderbuffer,
        steps: &[f32],
        set_test: impl Fn(&mut Device, f32),
        store: impl Fn(f32, &mut Vec<u8>),
    ) -> Result<Vec<Plane>> {
        // The backbuffer's depth has no handle of its own.
        let depth = self.renderbuffers.insert(buffer);
        let planes = self.probe(buffer.shape, |session| {
            let passed = session.target(SurfaceFormat::Color, buffer.samples)?;
            let mut sums = [session.target(SurfaceFormat::Single, 1)?, session.target(SurfaceFormat::Single, 1)?];
            let mut search_sample = |sample: u32| {
                session.clear(sums[0], Handle::NULL)?;
                for &step in steps {
                    session.clear(passed, depth)?;
                    set_test(session.device, step);
                    session.draw(ADD, [step, 1.0, 0.0, 0.0], &[sums[0].texture], 1 << sample)?;
                    session.device.set_targets(&[sums[1]], Handle::NULL)?;
                    session.device.resolve_target(&passed)?;
                    session.draw(ADD_WHERE, [step; 4], &[sums[0].texture, passed.texture], -1)?;
                    sums.reverse();
                }
                let mut texels = Vec::new();
                session
                    .read(sums[0])?
                    .as_chunks()
                    .0
                    .iter()
                    .for_each(|&sum| store(f32::from_le_bytes(sum), &mut texels));
                Ok(Plane { layer: 0, sample_mask: 1 << sample, texels })
            };
            (0..buffer.samples).map(&mut search_sample).collect()
        });
        self.renderbuffers.remove(depth, "depth")?;
        planes.map(merge_equal)
    }

    /// Formats with a byte for each channel are read exactly. In others, every sample gets its pixel's mean.
    pub(super) fn read_samples(&mut self, buffer: Renderbuffer) -> Result<Vec<Plane>> {
        let (Some(image), Some(format), samples) = (buffer.image, buffer.format, buffer.samples) else {
            return Ok(Vec::new());
        };
        let is_exact = format.is_unorm8_with_alpha() && samples <= MOST_EXACT_SAMPLES;
        self.probe(buffer.shape, |session| {
            let (scratch, mut planes) = (session.target(format, samples)?, Vec::new());
            let floors = session.texture(format, TextureShape { kind: TextureKind::Flat, ..buffer.shape }, false)?;
            let copy = session.device.renderbuffers.get(scratch.renderbuffer, "scratch")?.image;
            let copy = Transfer::CopyImage { from: image, to: copy.ok_or_else(Fault::ignored)? };
            for layer in 0..buffer.shape.kind.layers() {
                let target = TargetBinding { layer, ..scratch };
                if is_exact {
                    let read = |sample| session.read_sample(copy, target, [sample, samples], floors);
                    planes.extend(merge_equal((0..samples).map(read).collect::<Result<_>>()?));
                } else {
                    session.device.recorder.transfer(copy);
                    planes.push(Plane { layer, sample_mask: -1, texels: session.read(target)? });
                }
            }
            Ok(planes)
        })
    }
}

/// The samples of most surfaces are all alike.
fn merge_equal(mut planes: Vec<Plane>) -> Vec<Plane> {
    if planes.windows(2).all(|pair| pair[0].texels == pair[1].texels) {
        planes.truncate(1);
        planes.iter_mut().for_each(|plane| plane.sample_mask = -1);
    }
    planes
}

impl Session<'_> {
    fn shader(&mut self, source: &str) -> Result<Arc<DeviceShader>> {
        let code = fnavk_asm::shader(source).map_err(|error| Fault::refused(error.to_string()))?;
        let shader = Shader::parse(&code).map_err(|error| Fault::refused(error.to_string()))?;
        Ok(self.device.register_shader(&Arc::new(shader)))
    }

    /// One triangle covers the target.
    fn bind_triangle(&mut self) -> Result {
        let corners: &[u8] = bytemuck::cast_slice(&[-1f32, -1.0, 3.0, -1.0, -1.0, 3.0]);
        let (shader, length) = (self.shader(VERTEX)?, corners.len() as u32);
        self.device.set_shader(Stage::Vertex, &shader, &[]);
        let buffer = self.device.create_buffer(BufferKind::Vertex, false, true, length);
        let range = Some(StridedRange::packed(0, length));
        self.device.write_buffer(BufferKind::Vertex, buffer, range, SetDataOptions::None, |_| Ok(corners))?;
        let stream = StreamLayout { stride: 8, frequency: 0 };
        let element = VertexElement { stream: 0, offset: 0, format: VertexFormat::Vector2, semantic: <_>::default() };
        let layout = self.device.add_layout(VertexLayout { streams: vec![stream], elements: vec![element] });
        self.device.bind_streams(layout, [StreamBinding { buffer, layout: stream, first_vertex: 0 }].into_iter());
        Ok(())
    }

    fn texture(&mut self, format: SurfaceFormat, shape: TextureShape, is_target: bool) -> Result<Handle> {
        self.device.create_texture(format, shape, is_target).inspect(|&texture| self.textures.push(texture))
    }

    fn target(&mut self, format: SurfaceFormat, samples: u32) -> Result<TargetBinding> {
        let (texture, [width, height, _]) = (self.texture(format, self.shape, true)?, self.shape.size);
        let renderbuffer = self.device.create_color_renderbuffer([width, height], format, samples, texture)?;
        self.renderbuffers.push(renderbuffer);
        Ok(TargetBinding { texture, renderbuffer, kind: self.shape.kind, layer: 0 })
    }

    fn clear(&mut self, target: TargetBinding, depth: Handle) -> Result {
        self.device.set_targets(&[target], depth)?;
        self.device.clear(Clear { aspects: Aspects::COLOR, ..Clear::default() })
    }

    fn draw(&mut self, source: &str, constant: [f32; 4], textures: &[Handle], sample_mask: i32) -> Result {
        let shader = self.shader(source)?;
        self.device.set_shader(Stage::Pixel, &shader, &constant.map(f32::to_bits));
        let (filter, address) = (TextureFilter::Point, [AddressMode::Clamp; 3]);
        let sampler = SamplerState { filter, address, max_anisotropy: 1, ..SamplerState::default() }.pack();
        for (slot, &texture) in textures.iter().enumerate() {
            self.device.set_sampler(slot, texture, sampler)?;
        }
        self.device.set_sample_mask(sample_mask);
        let primitive = PrimitiveType::TriangleList;
        self.device.draw(DrawCall { primitive, primitives: 1, first: 0, instances: 1, indices: None })
    }

    fn blend(&mut self, source: Blend, destination: Blend, function: BlendFunction) {
        let equation = BlendEquation { source, destination, function };
        self.device.set_blend(BlendState { color: equation, alpha: equation, ..BlendState::default() });
    }

    fn read(&mut self, target: TargetBinding) -> Result<Vec<u8>> {
        self.device.resolve_target(&target)?;
        let region = self.shape.whole_level(target.layer, 0);
        fetch(self.device.read_texture(target.texture, target.kind, region, usize::MAX)?)
    }

    /// A resolve divides the sample by the count, and loses its low bits. That still gives a floor. What is left above
    /// the floor is small enough to be multiplied by the count before a second resolve.
    fn read_sample(
        &mut self,
        copy: Transfer,
        target: TargetBinding,
        [sample, count]: [u32; 2],
        floors: Handle,
    ) -> Result<Plane> {
        let sample_mask = 1 << sample;
        self.device.recorder.transfer(copy);
        self.device.set_targets(&[target], Handle::NULL)?;
        self.device.set_blend(BlendState::default());
        self.draw(FILL, [0.0; 4], &[], !sample_mask)?;
        let mut texels = self.read(target)?;
        // Drivers round a resolve in their own ways, so the floor is two steps lower.
        texels.iter_mut().for_each(|byte| *byte = byte.saturating_sub(2).saturating_mul(count as u8));
        self.device
            .write_texture(floors, TextureKind::Flat, self.shape.whole_level(0, 0), texels.len(), |_| Ok(&texels))?;
        self.blend(Blend::One, Blend::One, BlendFunction::ReverseSubtract);
        self.draw(ADD, [0.0; 4], &[floors], sample_mask)?;
        self.blend(Blend::DestinationColor, Blend::One, BlendFunction::Add);
        for _ in 0..count.ilog2() {
            self.draw(FILL, [1.0; 4], &[], sample_mask)?;
        }
        texels.iter_mut().zip(self.read(target)?).for_each(|(floor, rest)| *floor = floor.saturating_add(rest));
        Ok(Plane { layer: target.layer, sample_mask, texels })
    }
}
