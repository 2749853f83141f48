//! Finds the draws that overwrite every sample of their targets, so that nothing need be cleared or loaded for them.
//!
//! Post-processing draws one quad over a target that FNA has just cleared, with a vertex shader and a layout of its own. So
//! only draws of two triangles are looked at, and only the first few after a clear or a change of targets.

use super::sprites::{EDGE_TOLERANCE, MAX_PIXEL, MAX_SAMPLES, MIN_PIXELS};
use super::{BufferKind, Device, DrawCall, Indices};
use crate::recorder::{Aspects, Command, Optimisations};
use crate::shader::Estimate;
use crate::xna::{ColorWriteChannels, CompareFunction, CullMode, FillMode, PrimitiveType, Rect};

const DRAWS_LOOKED_AT: u8 = 4;

#[derive(Default)]
pub struct Coverage {
    draws_left: u8,
}

impl Coverage {
    #[inline]
    pub fn is_looking(&self) -> bool {
        self.draws_left > 0
    }
}

/// A vertex that lies at or beyond a corner of the viewport.
#[derive(Clone, Copy)]
struct Corner {
    /// Counted clockwise from the top left.
    number: usize,
    /// As the vertex buffer has it.
    position: [f32; 4],
}

/// Takes a position in clip space.
fn corner_number([x, y, z, w]: [Estimate; 4], viewport: Rect) -> Option<usize> {
    let side = |along: Estimate, length: i32| {
        let [edge, furthest] =
            [f64::from(length) / 2.0 - EDGE_TOLERANCE, MAX_PIXEL].map(|pixels| pixels * 2.0 / f64::from(length));
        let is_between = |least, most| along.is_at_least(least) && along.is_at_most(most);
        [is_between(-furthest, -edge), is_between(edge, furthest)].iter().position(|&is_beyond| is_beyond)
    };
    let is_unclipped = w.is_at_least(1.0) && w.is_at_most(1.0) && z.is_at_least(0.0) && z.is_at_most(1.0);
    let corner = [[3, 0], [2, 1]][side(x, viewport.w)?][side(y, viewport.h)?];
    is_unclipped.then_some(corner)
}

/// Whether two triangles meet along a diagonal and leave no gap.
fn fill_viewport(triangles: [[Corner; 3]; 2], cull: CullMode) -> bool {
    // Only the very same vertex is sure to be put in the very same place.
    let mut positions = [None; 4];
    let is_shared = |corner: &Corner| *positions[corner.number].get_or_insert(corner.position) == corner.position;
    let shares_vertices = triangles.as_flattened().iter().all(is_shared);
    let left_out = triangles.map(|triangle| {
        let [a, b, c] = triangle.map(|corner| corner.number);
        let is_clockwise = (b + 4 - a) % 4 < (c + 4 - a) % 4;
        (a != b && b != c && c != a && !cull.culls(is_clockwise)).then(|| 6 - a - b - c)
    });
    shares_vertices && matches!(left_out, [Some(first), Some(second)] if first.abs_diff(second) == 2)
}

impl Device {
    /// Called for a clear, and for a change of targets.
    pub(super) fn start_looking_for_coverage(&mut self) {
        let is_large = Rect::of_size(self.recorder.targets().size).area() >= MIN_PIXELS.into();
        let is_enabled = self.optimisations.contains(Optimisations::SKIP_COVERED_CLEARS);
        self.coverage.draws_left = if is_large && is_enabled { DRAWS_LOOKED_AT } else { 0 };
    }

    /// Called just before the draw is recorded.
    #[inline(never)]
    pub(super) fn look_for_coverage(&mut self, call: &DrawCall) {
        self.coverage.draws_left -= 1;
        if call.primitives == 2
            && let Some(aspects) = self.aspects_overwritten().filter(|aspects| !aspects.is_empty())
            && self.triangles_of(call).is_some_and(|it| fill_viewport(it, self.state.rasterizer().cull))
        {
            self.recorder.set(Command::Discard(aspects));
        }
    }

    /// Whether a triangle has just the samples that lie inside it, none of which is on a pixel's edge.
    pub(super) fn has_exact_edges(&self) -> bool {
        self.state.rasterizer().fill == FillMode::Solid && self.targets.samples() <= MAX_SAMPLES
    }

    /// Whether neither the pixel shader nor the sample mask can leave a sample out.
    pub(super) fn keeps_every_sample(&self) -> bool {
        self.programs.pixel_shader().is_some_and(|shader| !shader.facts().can_discard)
            && (self.targets.samples() == 1 || self.sample_mask() == -1)
    }

    pub(super) fn writes_every_channel(&self, target: usize) -> bool {
        self.programs.pixel_shader().is_some_and(|shader| shader.writes_target(target))
            && self.state.blend().write_masks[target] == ColorWriteChannels::all()
    }

    /// What a draw with the state in force would overwrite whole, if it filled the viewport.
    fn aspects_overwritten(&self) -> Option<Aspects> {
        let (state, targets) = (&self.state, self.recorder.targets());
        let ((depth, stencil), whole) = (state.tests(), Rect::of_size(targets.size));
        let passes_tests = !stencil.test && (!depth.test || depth.function == CompareFunction::Always);
        let reaches_all = state.viewport().area == whole
            && state.scissor_for(targets.size) == whole
            && self.has_exact_edges()
            && self.keeps_every_sample()
            && (passes_tests || targets.depth.is_none());
        let (mut aspects, color_count) = (Aspects::empty(), targets.colors.iter().flatten().count());
        let are_written = (0..color_count).all(|target| self.writes_every_channel(target));
        aspects.set(Aspects::COLOR, !state.blend().is_enabled() && are_written);
        aspects.set(Aspects::DEPTH, depth.test && depth.write);
        reaches_all.then_some(aspects & targets.aspects())
    }

    /// Gives the first two triangles, if each of their vertices is known to lie at a corner.
    fn triangles_of(&self, call: &DrawCall) -> Option<[[Corner; 3]; 2]> {
        let (function, constants) = self.programs.position()?;
        let element = self.geometry.position_element()?;
        let stream = self.geometry.streams().get(usize::from(element.stream))?.binding;
        let vertex = |step: u32| {
            let mut number = i64::from(call.first) + i64::from(step);
            if let Some(Indices { buffer, size, base_vertex }) = call.indices {
                number = i64::from(self.buffers.known_index(buffer, size, number)?) + i64::from(base_vertex);
            }
            let number = u32::try_from(number).ok()?.checked_add(stream.first_vertex)?;
            let offset = i64::from(number) * i64::from(stream.layout.stride) + i64::from(element.offset);
            let bytes = self.buffers.known_bytes(BufferKind::Vertex, stream.buffer, offset, element.format.bytes())?;
            let mut position = [0.0, 0.0, 0.0, 1.0];
            bytemuck::cast_slice_mut(&mut position)[..bytes.len()].copy_from_slice(bytes);
            let number = corner_number(function.estimate(&position, constants), self.state.viewport().area)?;
            Some(Corner { number, position })
        };
        let [a, b, c] = [vertex(0)?, vertex(1)?, vertex(2)?];
        match call.primitive {
            PrimitiveType::TriangleList => Some([[a, b, c], [vertex(3)?, vertex(4)?, vertex(5)?]]),
            PrimitiveType::TriangleStrip => Some([[a, b, c], [c, b, vertex(3)?]]),
            PrimitiveType::LineList | PrimitiveType::LineStrip | PrimitiveType::PointList => None,
        }
    }
}
